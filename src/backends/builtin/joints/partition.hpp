// Divides a scene's joints into mechanisms. The result depends on the scene alone, so it is never saved.
//
// Joints that share dynamic bodies make one mechanism. Where that would cost too much to solve, as for a cloth, trees
// that span it are the mechanisms of one layer, and the remaining joints go on to the next. Mechanisms of one layer
// share no dynamic body, and the layers take turns, as contacts do.
#pragma once

#include "backends/builtin/joints/topology.hpp"

#include <map>

namespace phy_builtin::joints {

class Partition {
public:
    explicit Partition(const phy_allocator &allocator);

    // These note what to partition again: a joint that came, went or changed its layout, and a body whose locks
    // changed.
    void revise_joint(uint32_t slot);
    void revise_body(uint32_t slot);

    // Partitions those and all that is joined to them, and leaves the rest. `layouts` is by slot.
    void update(const phy_scene &scene, const Array<Layout> &layouts);

    // The mechanism whose first member is in this slot, if any.
    const Mechanism *mechanism_at(uint32_t slot) const {
        return mechanisms_[slot].topology != nullptr ? &mechanisms_[slot] : nullptr;
    }

    size_t mechanism_count() const {
        return mechanism_count_;
    }

private:
    using Slots = Array<uint32_t>;

    struct MemberOrder {
        bool operator()(const Array<Member> &a, const Array<Member> &b) const;
    };

    struct SharedTopology {
        Topology topology;
        uint32_t users;
    };

    using Topologies = std::map<Array<Member>, SharedTopology, MemberOrder,
                                HostAllocator<std::pair<const Array<Member>, SharedTopology>>>;

    // What a mechanism points to.
    struct MechanismStorage {
        Slots slots;
        Topologies::iterator topology;
    };

    // What the partition needs of a joint.
    struct Edge {
        Layout layout;
        Ends bodies;       // the slots of its dynamic bodies, and `none` at other ends
        uint32_t firmness; // firmer joints are the first to join a tree
        uint32_t depth;    // the sum of its two ends' distances from the ground, in joints
        bool closes_loop;  // it is not in the spanning tree
        bool yields;       // the same, in the tree that takes the oldest joints first
        bool in_loop;      // see Member
    };

    void start_over(uint32_t joint_slots);
    void make_room(uint32_t joint_slots, uint32_t body_slots);
    void dissolve(uint32_t slot);
    void link_component(const Slots &component);
    Slots list_edges(const phy_scene &scene, const Array<Layout> &layouts);
    void sort_by_firmness(Slots &slots) const;
    void measure_depths(const Slots &slots);
    void mark_loops(const phy_scene &scene, const Slots &slots);
    void find_loops(const phy_scene &scene, Slots slots);
    template <typename Visit>
    void for_each_component(const Slots &slots, Visit visit);
    Slots take_trees(Slots slots, Slots &rest);
    bool is_crowded(const Slots &slots);
    bool add_mechanism(const Slots &slots, uint32_t layer, uint64_t budget);

    void separate(const Slots &slots);
    uint32_t root_of(uint32_t body);
    bool unite(const Edge &edge);

    const phy_allocator &allocator_;
    Topologies topologies_;
    uint64_t serial_ = 0;

    // By joint slot. The joints that dynamic bodies connect form a circular list, and others have `none` next.
    Array<Edge> edges_;
    Slots next_in_component_;
    Array<Mechanism> mechanisms_; // each is at its first member
    Array<MechanismStorage> storage_;
    size_t mechanism_count_ = 0;

    // By body slot.
    Slots joint_by_body_;   // one of its component's joints, or `none`
    Slots parents_, marks_; // a forest of sets, and room for a number

    Slots revised_;
    Array<Topologies::iterator> unused_;
    Array<Member> members_;
    bool starts_over_ = false; // too much was revised to list, or an update ran out of memory
};

} // namespace phy_builtin::joints
