// The interface of the SIMD joint solver. A kernel solves mechanisms of one topology side by side, one in each lane of
// its vectors. The code is in kernel/.
//
// A lane's result depends neither on the other lanes nor on their number, so mechanisms may be packed in any way.
//
// This includes every header that a kernel shares with other code; see solver/simd.hpp.
#pragma once

#include "backends/builtin/joints/joint_solver.hpp"
#include "backends/builtin/joints/topology.hpp"
#include "backends/builtin/solver/simd.hpp"
#include "backends/builtin/vectors.hpp"

#include <cmath>
#include <cstddef>

namespace phy_builtin::joints {

// A joint's warm-start impulses and limits, kept from step to step. A step reads little else, which spares it the
// scene's long records.
struct JointCache {
    struct Coordinate {
        phy_range limits;
        std::array<float, 4> impulses;      // in a substep of the world's; see cached_impulse
        std::array<float, 2> spring_forces; // Spring::force, by spring_place
    };

    uint32_t report; // its place in this step's reports
    float armature_impulse;
    float armature_momentum; // armature times rate. An impulse on a body between steps has not yet changed it
    std::array<Coordinate, coordinate_count> coordinates;
};

// The three kinds of limit share the first place.
template <typename Cache>
auto &cached_impulse(Cache &cache, uint32_t coordinate, ConstraintKind kind) {
    if (kind == ConstraintKind::armature) {
        return cache.armature_impulse;
    }
    return cache.coordinates[coordinate]
        .impulses[kind >= ConstraintKind::soft_limit ? 0 : 1 + static_cast<uint32_t>(kind)];
}

inline uint32_t spring_place(ConstraintKind kind) {
    return kind == ConstraintKind::drive ? 0 : 1;
}

// What an iteration of a mechanism adds to IslandState::residual.
struct Residual {
    IslandState *island;
    float sum;
};

// The parts of a split mechanism must agree on a body's damper, so they keep this of it in common.
struct alignas(16) SharedBody {
    phy_vec3 left_linear, left_angular; // Body::left_velocity
    float padding[2];
    phy_vec3 angular_stiffness; // summed over the parts
    float linear_stiffness;
};

struct Kernel;

// Mechanisms of one topology that are solved together in one step.
struct Pack {
    const Kernel *kernel;
    const Mechanism *mechanisms;
    uint32_t count;
    SharedBody *shared; // by dynamic body, if they are parts
    void *memory;       // Kernel::size_of bytes, aligned to 64, which last from `prepare` to `finish`
};

// The stages are those of JointSolver.
struct Kernel {
    uint32_t lanes;
    size_t (*size_of)(const Topology &topology); // a multiple of 64
    void (*prepare)(const Pack &pack, const JointStep &step, const Batch &batch, const JointCache *cache);
    void (*run)(const Pack &pack, JointStage stage);
    void (*finish)(const Pack &pack, const JointStep &step, JointCache *cache);
};

extern const Kernel portable_kernel, avx2_kernel, avx512_kernel;

} // namespace phy_builtin::joints
