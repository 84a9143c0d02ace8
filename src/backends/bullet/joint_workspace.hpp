// The memory of the bundles that one worker is solving. Each batch uses it afresh, so it stays in the cache.
#pragma once

#include "joint_bundle.hpp"

namespace phy_bullet::joints {

// How many of each kind of record some bundles take.
struct Needs {
    size_t bodies, links, screws, rows, actions, entries;

    void add(const Pattern &pattern) {
        bodies += pattern.bodies.size();
        links += pattern.links.size();
        screws += pattern.joints.size() + pattern.terms.size();
        rows += pattern.rows.size();
        actions += pattern.actions.size();
        entries += 2 * size_t{pattern.entry_count()} + pattern.doubled_rows.size() + pattern.rows.size() +
                   pattern.scratch_count;
    }

    void cover(const Needs &other) {
        *this = {std::max(bodies, other.bodies), std::max(links, other.links),     std::max(screws, other.screws),
                 std::max(rows, other.rows),     std::max(actions, other.actions), std::max(entries, other.entries)};
    }
};

template <typename T>
class Pool {
public:
    explicit Pool(const phy_allocator &allocator) : items_(allocator) {}

    // There is room to spare for the same mechanisms with a bundle each, so that islands may split and merge without
    // allocating. Only what is taken is ever touched.
    void reserve(size_t count) {
        if (count > items_.capacity()) {
            items_.clear();
            items_.reserve(lane_count * count);
        }
    }

    void clear() {
        taken_ = 0;
    }

    T *take(size_t count) {
        taken_ += count;
        if (taken_ > items_.size()) {
            items_.resize(taken_);
        }
        return items_.data() + (taken_ - count);
    }

private:
    Array<T> items_;
    size_t taken_ = 0;
};

class Workspace {
public:
    explicit Workspace(const phy_allocator &allocator)
        : bodies_(allocator), links_(allocator), screws_(allocator), rows_(allocator), actions_(allocator),
          springs_(allocator), entries_(allocator) {}

    // Only this allocates.
    void reserve(const Needs &needs) {
        bodies_.reserve(needs.bodies);
        links_.reserve(needs.links);
        screws_.reserve(needs.screws);
        rows_.reserve(needs.rows);
        actions_.reserve(2 * needs.actions);
        springs_.reserve(needs.actions);
        entries_.reserve(needs.entries);
    }

    void clear() {
        bodies_.clear();
        links_.clear();
        screws_.clear();
        rows_.clear();
        actions_.clear();
        springs_.clear();
        entries_.clear();
    }

    // Gives a bundle the arrays that its pattern calls for, holding whatever was there before.
    void furnish(Bundle &bundle) {
        const Pattern &pattern = *bundle.pattern;
        bundle.bodies = bodies_.take(pattern.bodies.size());
        bundle.links = links_.take(pattern.links.size());
        bundle.reactions = screws_.take(pattern.joints.size());
        bundle.terms = screws_.take(pattern.terms.size());
        bundle.rows = rows_.take(pattern.rows.size());
        bundle.actions = actions_.take(pattern.actions.size());
        bundle.corrections = actions_.take(pattern.actions.size());
        bundle.springs = springs_.take(pattern.actions.size());
        bundle.matrix = entries_.take(pattern.entry_count() + pattern.doubled_rows.size());
        bundle.factors = entries_.take(pattern.entry_count());
        bundle.unknowns = entries_.take(pattern.rows.size());
        bundle.scratch = entries_.take(pattern.scratch_count);
    }

private:
    Pool<Body> bodies_;
    Pool<Link> links_;
    Pool<Screw> screws_;
    Pool<Row> rows_;
    Pool<Action> actions_;
    Pool<Spring> springs_;
    Pool<Entry> entries_;
};

} // namespace phy_bullet::joints
