// Graph colouring, before the substeps. A batch's manifolds are sorted into colours, within which no two share a
// dynamic body, so that a colour can be solved in SIMD lanes and on several threads. Colours are then cut into bundles.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/kernel.hpp"

namespace phy_builtin {

// Colours are solved in order. The first is for manifolds that found no other, and has one to a bundle and one
// thread. The last ones are for manifolds against what is still: being solved last, they are
// the ones that hold under a heavy load.
constexpr uint32_t overflow_color = 0, first_free_color = 1, first_anchored_color = 24, color_count = 32;

struct Coloring {
    uint32_t starts[color_count + 1]; // of each colour among the batch's bundles, and the end of the last
};

// Fills the batch's run of the solver's constraints, and its bundles from the same index. Safe for several batches at
// once.
void color_batch(World &world, const Batch &batch, Coloring &coloring);

} // namespace phy_builtin
