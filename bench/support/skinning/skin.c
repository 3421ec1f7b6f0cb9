// The peer of skinning-c: linear blend skinning with vectors of four floats. It reads the kernel's own tables, so it too
// skips influences with no weight, and has a loop of its own for each number of influences and each kind of vertex.
#include <stdint.h>
#include <string.h>

typedef float Vector __attribute__((vector_size(16), aligned(4)));
typedef struct { uint32_t vertexCount, influenceCount; } Run;
// `joint` is a byte offset among the matrices.
typedef struct { uint32_t joint; float weight; } Influence;
// Three columns, with the translation in their fourth places.
typedef struct { Vector x, y, z; } Matrix;

enum { POSITION = 3, WITH_NORMAL = 6, WITH_TANGENT = 10 };

#define INLINE static inline __attribute__((always_inline))

INLINE Vector turn(Matrix m, const float *v) { return m.x * v[0] + m.y * v[1] + m.z * v[2]; }

// The fourth float is overwritten by the next store, which is faster than storing three.
INLINE void store(float *to, Vector v) { memcpy(to, &v, sizeof v); }

INLINE void skinRun(uint32_t count, uint32_t stride, uint32_t vertexCount, const Influence *restrict influence,
                    const char *restrict matrices, const float *restrict from, float *restrict to) {
  for (uint32_t vertex = 0; vertex < vertexCount; vertex++, influence += count, from += stride, to += stride) {
    Matrix m = *(const Matrix *)(matrices + influence->joint);
    if (count > 1) m = (Matrix){m.x * influence->weight, m.y * influence->weight, m.z * influence->weight};
    for (uint32_t i = 1; i < count; i++) {
      const Matrix *joint = (const Matrix *)(matrices + influence[i].joint);
      m.x += joint->x * influence[i].weight;
      m.y += joint->y * influence[i].weight;
      m.z += joint->z * influence[i].weight;
    }
    Vector ends = __builtin_shufflevector(m.x, m.y, 2, 6, 3, 7);
    store(to, turn(m, from) + __builtin_shufflevector(ends, m.z, 2, 3, 7, 7));
    if (stride >= WITH_NORMAL) store(to + POSITION, turn(m, from + POSITION));
    if (stride == WITH_TANGENT) {
      Vector tangent = turn(m, from + WITH_NORMAL);
      tangent[3] = from[WITH_NORMAL + 3];
      store(to + WITH_NORMAL, tangent);
    }
  }
}

INLINE void skinMesh(uint32_t stride, const Run *runs, uint32_t runCount, const Influence *influences,
                     const char *matrices, const float *from, float *to) {
  for (const Run *run = runs; run < runs + runCount; run++) {
    switch (run->influenceCount) {
      case 1: skinRun(1, stride, run->vertexCount, influences, matrices, from, to); break;
      case 2: skinRun(2, stride, run->vertexCount, influences, matrices, from, to); break;
      case 3: skinRun(3, stride, run->vertexCount, influences, matrices, from, to); break;
      case 4: skinRun(4, stride, run->vertexCount, influences, matrices, from, to); break;
      default: skinRun(run->influenceCount, stride, run->vertexCount, influences, matrices, from, to);
    }
    influences += run->vertexCount * run->influenceCount;
    from += run->vertexCount * stride;
    to += run->vertexCount * stride;
  }
}

// Skins one mesh in each of the poses. The lengths count floats.
void skin(uint32_t stride, const Run *runs, uint32_t runCount, const Influence *influences, const float *shape,
          const float *poses, uint32_t poseLength, uint32_t poseCount, float *out, uint32_t outLength) {
  for (uint32_t pose = 0; pose < poseCount; pose++, out += outLength) {
    const char *matrices = (const char *)(poses + pose * poseLength);
    if (stride == POSITION) skinMesh(POSITION, runs, runCount, influences, matrices, shape, out);
    else if (stride == WITH_NORMAL) skinMesh(WITH_NORMAL, runs, runCount, influences, matrices, shape, out);
    else skinMesh(WITH_TANGENT, runs, runCount, influences, matrices, shape, out);
  }
}
