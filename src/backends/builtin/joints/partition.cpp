// Connected components and spanning trees of the graph of joints, by union-find. Runs in a step that follows an edit.
#include "backends/builtin/joints/partition.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace phy_builtin::joints {
namespace {

// A body's rows make a dense block, whose cost is the cube of their number. This many carry a 16-wheeled vehicle.
constexpr uint32_t most_rows_on_a_body = 96;

// The multiplications that factoring a mechanism with loops may take. A ragdoll takes about 200 for each joint.
constexpr uint64_t base_budget = 50000;
constexpr uint64_t budget_per_joint = 1500;

bool is_dynamic(const phy_scene &scene, uint32_t body) {
    return body != PHY_NO_SLOT && body_at(scene, body).type == PHY_DYNAMIC;
}

Ends dynamic_ends(const phy_scene &scene, const phy_scene_joint &joint, const Layout &layout) {
    Ends ends = {2u * layout.pair_count, {}};
    for (uint32_t end = 0; end < ends.count; ++end) {
        const uint32_t body = body_at_end(scene, joint, end);
        ends.items[end] = is_dynamic(scene, body) ? body : none;
    }
    return ends;
}

// Those of a 2D world agree with its joints.
bool is_held_by_locks(const phy_scene_body &body) {
    return body.locks != 0 && body.locks != (PHY_LOCK_Z | PHY_LOCK_RX | PHY_LOCK_RY);
}

// Couplings come last, then joints that hold nothing rigidly.
uint32_t firmness_of(const Layout &layout) {
    if (layout.is_coupling() || layout.geometry == Geometry::pulley) {
        return 0;
    }
    return 1 + coordinate_count * layout.count(ConstraintKind::lock) + layout.count(ConstraintKind::hard_limit);
}

} // namespace

Partition::Partition(const phy_allocator &allocator)
    : allocator_(allocator), topologies_(allocator), edges_(allocator), next_in_component_(allocator),
      mechanisms_(allocator), storage_(allocator), joint_by_body_(allocator), parents_(allocator), marks_(allocator),
      revised_(allocator), unused_(allocator), members_(allocator) {}

bool Partition::MemberOrder::operator()(const Array<Member> &a, const Array<Member> &b) const {
    static_assert(std::has_unique_object_representations_v<Member>);
    return a.size() != b.size() ? a.size() < b.size() : std::memcmp(a.data(), b.data(), a.size() * sizeof(Member)) < 0;
}

// Gives each body of these joints a set of its own and a mark of 0.
void Partition::separate(const Slots &slots) {
    for (const uint32_t slot : slots) {
        for (const uint32_t body : edges_[slot].bodies) {
            if (body != none) {
                parents_[body] = body;
                marks_[body] = 0;
            }
        }
    }
}

uint32_t Partition::root_of(uint32_t body) {
    while (parents_[body] != body) {
        body = parents_[body] = parents_[parents_[body]];
    }
    return body;
}

// Merges the sets of a joint's dynamic bodies. False if that changed nothing.
bool Partition::unite(const Edge &edge) {
    const uint32_t root = root_of(*std::min_element(edge.bodies.begin(), edge.bodies.end()));
    bool merged = false;
    for (const uint32_t body : edge.bodies) {
        if (body != none && root_of(body) != root) {
            parents_[root_of(body)] = root;
            merged = true;
        }
    }
    return merged;
}

// Takes a joint's component out of the partition, and adds its joints to those that are revised.
void Partition::dissolve(uint32_t slot) {
    while (slot != none && next_in_component_[slot] != none) {
        revised_.push_back(slot);
        for (const uint32_t body : edges_[slot].bodies) {
            if (body != none) {
                joint_by_body_[body] = none;
            }
        }
        if (std::exchange(mechanisms_[slot].topology, nullptr) != nullptr) {
            --mechanism_count_;
            discard(storage_[slot].slots);
            if (--storage_[slot].topology->second.users == 0) {
                unused_.push_back(storage_[slot].topology);
            }
        }
        slot = std::exchange(next_in_component_[slot], none);
    }
}

void Partition::link_component(const Slots &component) {
    uint32_t last = component.back();
    for (const uint32_t slot : component) {
        next_in_component_[std::exchange(last, slot)] = slot;
        for (const uint32_t body : edges_[slot].bodies) {
            if (body != none) {
                joint_by_body_[body] = slot;
            }
        }
    }
}

// Dissolves the components that revised joints were in or now touch. Returns, in order, the joints to partition.
Partition::Slots Partition::list_edges(const phy_scene &scene, const Array<Layout> &layouts) {
    Slots slots(allocator_);
    while (!revised_.empty()) {
        const uint32_t slot = revised_.back();
        revised_.pop_back();
        dissolve(slot);
        if (slot >= scene.joint_slots || layouts[slot].row_count() == 0) {
            continue;
        }
        const phy_scene_joint &joint = joint_at(scene, slot);
        const Ends bodies = joint.active ? dynamic_ends(scene, joint, layouts[slot]) : Ends{};
        if (std::all_of(bodies.begin(), bodies.end(), [](uint32_t body) { return body == none; })) {
            continue;
        }
        edges_[slot] = {layouts[slot], bodies, firmness_of(layouts[slot]), 0, false, false, false};
        for (const uint32_t body : bodies) {
            if (body != none) {
                dissolve(joint_by_body_[body]);
            }
        }
        slots.push_back(slot);
    }
    std::sort(slots.begin(), slots.end());
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    return slots;
}

void Partition::sort_by_firmness(Slots &slots) const {
    std::sort(slots.begin(), slots.end(), [&](uint32_t a, uint32_t b) {
        return std::tuple(edges_[b].firmness, edges_[a].depth, a) < std::tuple(edges_[a].firmness, edges_[b].depth, b);
    });
}

// Breadth-first search from the ground. A spanning tree that takes the shallowest joints first carries each body's
// weight to the ground by the shortest way, as a wall's columns do.
void Partition::measure_depths(const Slots &slots) {
    using Link = std::pair<uint32_t, uint32_t>; // a body, and one that is joined to it
    Array<Link> links(allocator_);
    separate(slots);
    for (const uint32_t slot : slots) {
        links.emplace_back(edges_[slot].bodies[0], edges_[slot].bodies[1]);
        links.emplace_back(edges_[slot].bodies[1], edges_[slot].bodies[0]);
    }
    std::sort(links.begin(), links.end());
    const auto depth_of = [this](uint32_t body) { return body == none ? 0 : marks_[body]; };
    Slots queue(1, none, allocator_);
    for (size_t next = 0; next < queue.size(); ++next) {
        const uint32_t body = queue[next];
        for (auto link = std::lower_bound(links.begin(), links.end(), Link{body, 0});
             link != links.end() && link->first == body; ++link) {
            if (link->second != none && marks_[link->second] == 0) {
                marks_[link->second] = depth_of(body) + 1;
                queue.push_back(link->second);
            }
        }
    }
    for (const uint32_t slot : slots) {
        edges_[slot].depth = depth_of(edges_[slot].bodies[0]) + depth_of(edges_[slot].bodies[1]);
    }
}

// Peels off the bodies that hang by one rigid joint, again and again. The joints that are left lie on loops or between
// them. Meanwhile a body's mark counts its joints, and its parent is the exclusive or of their slots.
void Partition::mark_loops(const phy_scene &scene, const Slots &slots) {
    const auto for_each_end = [this](uint32_t slot, auto visit) {
        for (const uint32_t body : {edges_[slot].bodies[0], edges_[slot].bodies[1]}) {
            if (body != none) {
                visit(body);
            }
        }
    };
    for (const uint32_t slot : slots) {
        for_each_end(slot, [this](uint32_t body) { parents_[body] = marks_[body] = 0; });
    }
    Slots leaves(allocator_);
    for (const uint32_t slot : slots) {
        Edge &edge = edges_[slot];
        edge.in_loop = edge.layout.count(ConstraintKind::lock) + edge.layout.count(ConstraintKind::hard_limit) > 0;
        if (edge.in_loop && !edge.layout.is_coupling()) {
            for_each_end(slot, [&](uint32_t body) {
                ++marks_[body];
                parents_[body] ^= slot;
                leaves.push_back(body);
            });
        }
    }
    while (!leaves.empty()) {
        const uint32_t leaf = leaves.back(), slot = parents_[leaf];
        leaves.pop_back();
        if (marks_[leaf] == 1 && !is_held_by_locks(body_at(scene, leaf))) {
            edges_[slot].in_loop = false;
            for_each_end(slot, [&](uint32_t body) {
                --marks_[body];
                parents_[body] ^= slot;
                leaves.push_back(body);
            });
        }
    }
}

// Everything that is not dynamic counts as one body here, so a bridge between two banks is a loop. Axis locks tie a
// body to it too.
void Partition::find_loops(const phy_scene &scene, Slots slots) {
    const uint32_t ground = count_of(parents_) - 1;
    separate(slots);
    parents_[ground] = ground;
    for (const uint32_t slot : slots) {
        for (const uint32_t body : edges_[slot].bodies) {
            if (body != none && is_held_by_locks(body_at(scene, body))) {
                parents_[body] = ground;
            }
        }
    }
    sort_by_firmness(slots);
    for (const uint32_t slot : slots) {
        Edge &edge = edges_[slot];
        Edge grounded = edge;
        grounded.bodies = {2, {std::min(edge.bodies[0], ground), std::min(edge.bodies[1], ground)}};
        edge.closes_loop = edge.layout.is_coupling() || !unite(grounded);
    }
}

// Visits each set of joints that dynamic bodies connect, as its slots in order.
template <typename Visit>
void Partition::for_each_component(const Slots &slots, Visit visit) {
    separate(slots);
    for (const uint32_t slot : slots) {
        unite(edges_[slot]);
    }
    Array<std::pair<uint32_t, uint32_t>> by_root(allocator_);
    by_root.reserve(slots.size());
    for (const uint32_t slot : slots) {
        by_root.emplace_back(root_of(*std::min_element(edges_[slot].bodies.begin(), edges_[slot].bodies.end())), slot);
    }
    std::sort(by_root.begin(), by_root.end());
    Slots component(allocator_);
    for (size_t index = 0; index < by_root.size(); ++index) {
        component.push_back(by_root[index].second);
        if (index + 1 == by_root.size() || by_root[index + 1].first != by_root[index].first) {
            visit(component);
            component.clear();
        }
    }
}

bool Partition::is_crowded(const Slots &slots) {
    separate(slots);
    for (const uint32_t slot : slots) {
        for (const uint32_t body : edges_[slot].bodies) {
            if (body != none && (marks_[body] += edges_[slot].layout.row_count()) > most_rows_on_a_body) {
                return true;
            }
        }
    }
    return false;
}

// Returns joints that make trees with no crowded body, and adds the others to `rest`. Those that close loops are taken
// only if there are no others, so each strand of a cloth stays a mechanism like its neighbours.
Partition::Slots Partition::take_trees(Slots slots, Slots &rest) {
    const bool only_loops =
        std::all_of(slots.begin(), slots.end(), [&](uint32_t slot) { return edges_[slot].closes_loop; });
    Slots trees(allocator_);
    separate(slots);
    sort_by_firmness(slots);
    for (const uint32_t slot : slots) {
        const Edge &edge = edges_[slot];
        const uint32_t rows = edge.layout.row_count();
        const bool fits = std::all_of(edge.bodies.begin(), edge.bodies.end(), [&](uint32_t body) {
            return body == none || marks_[body] + rows <= most_rows_on_a_body;
        });
        const bool anchors = edge.bodies[0] == none || edge.bodies[1] == none;
        if (!fits || (edge.closes_loop && !only_loops) || !(unite(edge) || anchors || trees.empty())) {
            rest.push_back(slot);
            continue;
        }
        trees.push_back(slot);
        for (const uint32_t body : edge.bodies) {
            if (body != none) {
                marks_[body] += rows;
            }
        }
    }
    return trees;
}

// False if it would cost more than `budget`.
bool Partition::add_mechanism(const Slots &slots, uint32_t layer, uint64_t budget) {
    separate(slots);
    members_.clear();
    uint32_t body_count = 0;
    for (const uint32_t slot : slots) {
        Member member = {edges_[slot].layout, edges_[slot].yields && edges_[slot].in_loop, edges_[slot].in_loop,
                         edges_[slot].bodies};
        for (uint32_t &body : member.bodies) {
            if (body != none) {
                marks_[body] = marks_[body] == 0 ? ++body_count : marks_[body];
                body = marks_[body] - 1;
            }
        }
        members_.push_back(member);
    }
    auto known = topologies_.find(members_);
    if (known == topologies_.end()) {
        Topology topology(allocator_);
        if (!build_topology(members_, budget, topology)) {
            return false;
        }
        topology.serial = ++serial_;
        known = topologies_.emplace(members_, SharedTopology{std::move(topology), 0}).first;
    }
    if (known->second.topology.cost > budget) {
        return false;
    }
    ++known->second.users;
    ++mechanism_count_;
    MechanismStorage &storage = storage_[slots.front()] = {slots, known};
    mechanisms_[slots.front()] = {&known->second.topology, storage.slots.data(), layer,
                                  layer > 0 || budget == UINT64_MAX, nullptr};
    return true;
}

// Edits without steps must not lengthen the list for ever.
void Partition::revise_joint(uint32_t slot) {
    if (revised_.size() > edges_.size()) {
        revised_.clear();
        starts_over_ = true;
    }
    revised_.push_back(slot);
}

void Partition::revise_body(uint32_t slot) {
    if (slot < joint_by_body_.size() && joint_by_body_[slot] != none) {
        revise_joint(joint_by_body_[slot]);
    }
}

void Partition::start_over(uint32_t joint_slots) {
    discard(next_in_component_, mechanisms_, storage_, joint_by_body_, unused_);
    topologies_.clear();
    mechanism_count_ = 0;
    revised_.resize(joint_slots);
    std::iota(revised_.begin(), revised_.end(), 0u);
}

void Partition::make_room(uint32_t joint_slots, uint32_t body_slots) {
    grow(edges_, joint_slots);
    grow(mechanisms_, joint_slots);
    next_in_component_.resize(edges_.size(), none);
    storage_.resize(edges_.size(), {Slots(allocator_), {}});
    grow(parents_, size_t{body_slots} + 1);
    grow(marks_, body_slots);
    joint_by_body_.resize(marks_.size(), none);
}

void Partition::update(const phy_scene &scene, const Array<Layout> &layouts) {
    if (revised_.empty() && !starts_over_) {
        return;
    }
    if (std::exchange(starts_over_, true)) {
        start_over(count_of(layouts));
    }
    make_room(count_of(layouts), scene.body_slots);
    Slots pending = list_edges(scene, layouts);
    find_loops(scene, pending);
    for (const uint32_t slot : pending) {
        edges_[slot].yields = edges_[slot].closes_loop;
    }
    measure_depths(pending);
    find_loops(scene, pending);
    mark_loops(scene, pending);
    for (uint32_t layer = 0; !pending.empty(); ++layer) {
        Slots rest(allocator_);
        for_each_component(pending, [&](const Slots &whole) {
            if (layer == 0) {
                link_component(whole);
            }
            if (is_crowded(whole) || !add_mechanism(whole, layer, base_budget + budget_per_joint * whole.size())) {
                for_each_component(take_trees(whole, rest),
                                   [&](const Slots &tree) { add_mechanism(tree, layer, UINT64_MAX); });
            }
        });
        pending.swap(rest);
    }
    for (const Topologies::iterator known : unused_) {
        if (known->second.users == 0) {
            topologies_.erase(known);
        }
    }
    unused_.clear();
    starts_over_ = false;
}

} // namespace phy_builtin::joints
