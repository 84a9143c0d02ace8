// Symbolic factorisation: a minimum-degree ordering of the joints, and the index tables that the numeric one follows.
#include "backends/builtin/joints/topology.hpp"

#include <functional>
#include <iterator>
#include <queue>
#include <tuple>

namespace phy_builtin::joints {
namespace {

using Indices = Array<uint32_t>;
using Graph = Array<Indices>; // each member's neighbours, in order

uint32_t count_dynamic_bodies(const Array<Member> &members) {
    uint32_t count = 0;
    for (const Member &member : members) {
        for (const uint32_t body : member.bodies) {
            count = body == none ? count : std::max(count, body + 1);
        }
    }
    return count;
}

// Adds `others` to a member's neighbours, leaving out itself and `dropped`.
void join(Indices &neighbours, const Indices &others, uint32_t self, uint32_t dropped, Indices &scratch) {
    scratch.clear();
    std::set_union(neighbours.begin(), neighbours.end(), others.begin(), others.end(), std::back_inserter(scratch));
    neighbours.clear();
    std::copy_if(scratch.begin(), scratch.end(), std::back_inserter(neighbours),
                 [=](uint32_t other) { return other != self && other != dropped; });
}

// Two members are neighbours if they share a dynamic body.
Graph connect(const Array<Member> &members, uint32_t body_count) {
    Indices scratch(members.get_allocator());
    Graph by_body(body_count, scratch, members.get_allocator());
    Graph graph(members.size(), scratch, members.get_allocator());
    for (uint32_t member = 0; member < count_of(members); ++member) {
        for (const uint32_t body : members[member].bodies) {
            if (body != none && (by_body[body].empty() || by_body[body].back() != member)) {
                by_body[body].push_back(member);
            }
        }
    }
    for (const Indices &sharing : by_body) {
        for (const uint32_t member : sharing) {
            join(graph[member], sharing, member, none, scratch);
        }
    }
    return graph;
}

// Minimum degree: eliminates the member with the fewest neighbouring rows, again and again, which keeps the factors
// sparse. Each is left with the neighbours that it had when its turn came. Stops once the cost has passed the budget.
uint64_t eliminate(const Array<Member> &members, uint64_t budget, Graph &graph, Indices &order) {
    using Candidate = std::pair<uint32_t, uint32_t>; // degree and member
    Indices degrees(members.size(), 0, members.get_allocator()), scratch(members.get_allocator());
    std::priority_queue<Candidate, Array<Candidate>, std::greater<>> queue({},
                                                                           Array<Candidate>(members.get_allocator()));
    const auto rank = [&](uint32_t member) {
        degrees[member] = 0;
        for (const uint32_t other : graph[member]) {
            degrees[member] += members[other].layout.row_count();
        }
        queue.emplace(degrees[member], member);
    };
    for (uint32_t member = 0; member < count_of(members); ++member) {
        rank(member);
    }
    uint64_t cost = 0;
    while (!queue.empty() && cost <= budget) {
        const auto [degree, member] = queue.top();
        queue.pop();
        if (degrees[member] != degree) {
            continue;
        }
        degrees[member] = none;
        order.push_back(member);
        for (uint64_t below = degree; below < degree + members[member].layout.row_count(); ++below) {
            cost += below * (below + 1) / 2;
        }
        for (const uint32_t other : graph[member]) {
            join(graph[other], graph[member], other, member, scratch);
            rank(other);
        }
    }
    return cost;
}

uint32_t add_body(Topology &topology, const Array<Member> &members, uint32_t member, uint32_t end) {
    uint32_t body = members[member].bodies[end];
    if (body == none) {
        body = count_of(topology.bodies);
        topology.bodies.emplace_back();
    }
    topology.bodies[body] = {member, end, {}, 0};
    return body;
}

void add_row(Topology &topology, const Member &member, uint32_t first_pair, uint32_t coordinate) {
    const Layout &layout = member.layout;
    const uint32_t first_term = count_of(topology.terms), first_constraint = count_of(topology.constraints);
    for (uint32_t pair = 0; pair < layout.pair_count; ++pair) {
        const bool only_turns = is_angle(layout.measured(coordinate, pair));
        topology.terms.push_back(
            {count_of(topology.rows), first_pair + pair, topology.pairs[first_pair + pair].body_a, only_turns});
        topology.terms.push_back(
            {count_of(topology.rows), first_pair + pair, topology.pairs[first_pair + pair].body_b, only_turns});
    }
    for (uint32_t index = 0; index < kind_count; ++index) {
        const auto kind = static_cast<ConstraintKind>(index);
        if (layout.has(coordinate, kind)) {
            if (kind == ConstraintKind::armature) {
                topology.armatures.push_back({count_of(topology.rows), count_of(topology.constraints)});
            }
            topology.constraints.push_back(kind);
            topology.has_drives_or_friction |= kind <= ConstraintKind::friction;
            topology.has_loop = topology.has_loop || (member.in_loop != 0 && kind >= ConstraintKind::hard_limit);
        }
    }
    (topology.constraints[first_constraint] == ConstraintKind::lock ? topology.locked_rows : topology.bounded_rows)
        .push_back(count_of(topology.rows));
    const bool counts_turns = layout.counts_turns != 0 && coordinate == PHY_DOF_RX;
    topology.rows.push_back({coordinate,
                             member.in_loop != 0,
                             member.closes_loop != 0,
                             layout.geometry == Geometry::tendon,
                             is_angle(coordinate) && !counts_turns,
                             {first_term, count_of(topology.terms)},
                             {first_constraint, count_of(topology.constraints)}});
}

void add_joint(Topology &topology, const Array<Member> &members, uint32_t member) {
    const Layout &layout = members[member].layout;
    const uint32_t first_pair = count_of(topology.pairs), first_row = count_of(topology.rows);
    for (uint32_t pair = 0; pair < layout.pair_count; ++pair) {
        topology.pairs.push_back({add_body(topology, members, member, 2 * pair),
                                  add_body(topology, members, member, 2 * pair + 1),
                                  layout.geometry == Geometry::pulley});
    }
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        if (layout.kinds[coordinate] != 0) {
            add_row(topology, members[member], first_pair, coordinate);
        }
    }
    topology.joints.push_back({layout, member, first_pair, {first_row, count_of(topology.rows)}});
}

void list_terms_by_body(Topology &topology) {
    Indices &list = topology.terms_by_body;
    for (uint32_t term = 0; term < count_of(topology.terms); ++term) {
        if (topology.terms[term].body < topology.dynamic_count) {
            list.push_back(term);
        }
    }
    const auto key = [&](uint32_t term) {
        return std::make_tuple(topology.terms[term].body, topology.terms[term].only_turns, term);
    };
    std::sort(list.begin(), list.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    for (uint32_t place = 0; place < count_of(list); ++place) {
        const Topology::Term &term = topology.terms[list[place]];
        Topology::Body &body = topology.bodies[term.body];
        body.terms = {body.terms.end == 0 ? place : body.terms.first, place + 1};
        body.pushing_terms += term.only_turns ? 0 : 1;
        topology.scratch_count = std::max(topology.scratch_count, 6 * (body.terms.end - body.terms.first));
    }
}

void lay_out_columns(Topology &topology, const Graph &graph) {
    const uint32_t row_count = count_of(topology.rows);
    Array<Span> rows_by_member(graph.size(), Span{}, graph.get_allocator());
    for (const Topology::Joint &joint : topology.joints) {
        rows_by_member[joint.member] = joint.rows;
    }
    Indices &entries = topology.entry_rows;
    const auto add_entries = [&](Span rows) {
        for (uint32_t row = rows.first; row < rows.end; ++row) {
            entries.push_back(row);
        }
    };
    add_entries({0, row_count});
    for (const Topology::Joint &joint : topology.joints) {
        for (uint32_t column = joint.rows.first; column < joint.rows.end; ++column) {
            const uint32_t start = count_of(entries);
            topology.column_starts.push_back(start);
            add_entries({column + 1, joint.rows.end});
            for (const uint32_t neighbour : graph[joint.member]) {
                add_entries(rows_by_member[neighbour]);
            }
            std::sort(entries.begin() + start, entries.end());
            topology.scratch_count = std::max(topology.scratch_count, count_of(entries) - start);
        }
    }
    topology.column_starts.push_back(count_of(entries));
}

uint32_t find_entry(const Topology &topology, uint32_t row_a, uint32_t row_b) {
    const uint32_t column = std::min(row_a, row_b), row = std::max(row_a, row_b);
    const uint32_t *entries = topology.entry_rows.data();
    const uint32_t *found =
        std::lower_bound(entries + topology.column_starts[column], entries + topology.column_starts[column + 1], row);
    return row == column ? row : static_cast<uint32_t>(found - entries);
}

void list_products(Topology &topology) {
    const auto row_at = [&](uint32_t place) { return topology.terms[topology.terms_by_body[place]].row; };
    for (const Topology::Body &body : topology.bodies) {
        for (uint32_t i = body.terms.first; i < body.terms.end; ++i) {
            for (uint32_t j = body.terms.first; j <= i; ++j) {
                if (i != j && row_at(i) == row_at(j)) {
                    topology.products.push_back(topology.entry_count() + count_of(topology.doubled_rows));
                    topology.doubled_rows.push_back(row_at(i));
                } else {
                    topology.products.push_back(find_entry(topology, row_at(i), row_at(j)));
                }
            }
        }
    }
}

// All of a joint's columns have the same rows below the joint's own, and its last column has only those.
void list_updates(Topology &topology) {
    for (const Topology::Joint &joint : topology.joints) {
        const uint32_t end = topology.column_starts[joint.rows.end];
        for (uint32_t i = topology.column_starts[joint.rows.end - 1]; i < end; ++i) {
            for (uint32_t j = topology.column_starts[joint.rows.end - 1]; j <= i; ++j) {
                topology.updates.push_back(find_entry(topology, topology.entry_rows[i], topology.entry_rows[j]));
            }
        }
    }
}

} // namespace

bool build_topology(const Array<Member> &members, uint64_t budget, Topology &topology) {
    topology.dynamic_count = count_dynamic_bodies(members);
    Graph graph = connect(members, topology.dynamic_count);
    Indices order(members.get_allocator());
    topology.cost = eliminate(members, budget, graph, order);
    if (topology.cost > budget) {
        return false;
    }
    topology.bodies.resize(topology.dynamic_count);
    for (const uint32_t member : order) {
        add_joint(topology, members, member);
    }
    list_terms_by_body(topology);
    lay_out_columns(topology, graph);
    list_products(topology);
    list_updates(topology);
    return true;
}

} // namespace phy_builtin::joints
