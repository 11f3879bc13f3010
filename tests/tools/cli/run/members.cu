// In C++, the members of a base and of a struct without a name count as the struct's own.
// RUN: lanewise run %s --on cpu,interp --global 1 --arg box.id=3 --arg box.low=1,2,3 --arg box.open=1 \
// RUN:   --arg box.depth=0.5 --arg out=zeros:1 --expect out.x=3 --expect out[0].y=4.5
// RUN: %{refused} lanewise run %s --global 1 --arg box.id=3 --arg out=0,0 \
// RUN:   | grep "missing an --arg for 'box.low', 'box.open', 'box.depth'"

struct Named {
  int id;
};
struct Box : Named {
  float3 low;
  struct {
    bool open;
    double depth;
  };
};

__global__ void k(Box box, float2 *out) {
  *out = make_float2(box.id, box.low.z + box.open + box.depth);
}
