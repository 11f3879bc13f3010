// The assignment step of k-means: labels each point with its nearest centroid.
#pragma OPENCL FP_CONTRACT OFF

// Points are stored one feature after another, centroids one centroid after another.
kernel void kmeans(global const float *points, constant float *centroids, global int *labels,
                   int n, int clusters, int features) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  int nearest = 0;
  float best = FLT_MAX;
  for (int c = 0; c < clusters; c++) {
    float squared = 0.0f;
    for (int f = 0; f < features; f++) {
      float d = points[f * n + i] - centroids[c * features + f];
      squared += d * d;
    }
    if (squared < best) {
      best = squared;
      nearest = c;
    }
  }
  labels[i] = nearest;
}
