// Binary search: the position of each key in a sorted table, or -1 if it is not there.
kernel void search(global const uint *table, global const uint *keys, global int *positions,
                   int size, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  uint key = keys[i];
  int low = 0, high = size - 1, found = -1;
  while (low <= high) {
    int mid = low + (high - low) / 2;
    uint value = table[mid];
    if (value == key) {
      found = mid;
      break;
    }
    if (value < key)
      low = mid + 1;
    else
      high = mid - 1;
  }
  positions[i] = found;
}
