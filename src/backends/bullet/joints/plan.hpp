// Divides a scene's joints into mechanisms. The result depends on the scene alone, so it is never saved.
//
// Joints that share dynamic bodies make one mechanism. Where that would cost too much to solve, as for a cloth, trees
// that span it are the mechanisms of one layer, and the remaining joints go on to the next. Mechanisms of one layer
// share no dynamic body, and the layers take turns, as contacts do.
#pragma once

#include "pattern.hpp"

#include <map>

namespace phy_bullet::joints {

class Plan {
public:
    explicit Plan(const phy_allocator &allocator);

    // `layouts` is by slot.
    void build(const phy_scene &scene, const Array<Layout> &layouts);

    // The mechanism whose first member is in this slot, if any.
    const Mechanism *led_by(uint32_t slot) const {
        return slot < leaders_.size() && leaders_[slot] != none ? &mechanisms_[leaders_[slot]] : nullptr;
    }

    size_t mechanism_count() const {
        return mechanisms_.size();
    }

private:
    using Slots = Array<uint32_t>;

    struct MemberOrder {
        bool operator()(const Array<Member> &a, const Array<Member> &b) const;
    };

    struct Known {
        Pattern pattern;
        bool used;
    };

    // What the plan needs of a joint.
    struct Edge {
        Layout layout;
        std::array<uint32_t, 4> bodies; // the slots of its dynamic bodies, and `none` at other ends
        uint32_t firmness;              // firmer joints are the first to join a tree
        bool closes_loop;
    };

    Slots list_edges(const phy_scene &scene, const Array<Layout> &layouts);
    void sort_by_firmness(Slots &slots) const;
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
    Array<Edge> edges_;
    Slots parents_, marks_; // by body slot: a forest of sets, and room for a number
    Array<Member> members_;
    std::map<Array<Member>, Known, MemberOrder, HostAllocator<std::pair<const Array<Member>, Known>>> patterns_;
    uint64_t serial_ = 0;
    Array<Mechanism> mechanisms_;
    Slots slots_, leaders_;
};

} // namespace phy_bullet::joints
