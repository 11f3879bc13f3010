#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **words) {
  for (int round = 0; round < 2; ++round) {
    void *library = dlopen(words[count - 1], RTLD_NOW);
    if (!library || dlclose(library) != 0)
      return 1;
    puts("closed");
  }
  return 0;
}
