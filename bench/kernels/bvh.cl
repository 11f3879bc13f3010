// Counts the boxes that overlap each query, by walking a bounding volume hierarchy with a stack.
typedef struct {
  float low[3];
  int left; // Negative for a leaf.
  float high[3];
  int right;
} Node;

bool overlaps(global const Node *node, float3 low, float3 high) {
  return low.x <= node->high[0] && high.x >= node->low[0] && low.y <= node->high[1] &&
         high.y >= node->low[1] && low.z <= node->high[2] && high.z >= node->low[2];
}

kernel void bvh(global const Node *nodes, global const float4 *queries, global int *hits,
                float reach, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float3 low = queries[i].xyz - reach, high = queries[i].xyz + reach;
  int stack[32];
  int top = 0, count = 0;
  stack[top++] = 0;
  while (top > 0) {
    global const Node *node = &nodes[stack[--top]];
    if (!overlaps(node, low, high))
      continue;
    if (node->left < 0) {
      count++;
    } else {
      stack[top++] = node->right;
      stack[top++] = node->left;
    }
  }
  hits[i] = count;
}
