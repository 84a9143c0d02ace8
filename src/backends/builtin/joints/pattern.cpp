#include "backends/builtin/joints/pattern.hpp"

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

// Eliminates the member with the fewest neighbouring rows, again and again, which keeps the factors sparse. Each is
// left with the neighbours that it had when its turn came. Stops once the cost has passed the budget.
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

uint32_t add_body(Pattern &pattern, const Array<Member> &members, uint32_t member, uint32_t end) {
    uint32_t body = members[member].bodies[end];
    if (body == none) {
        body = count_of(pattern.bodies);
        pattern.bodies.emplace_back();
    }
    pattern.bodies[body] = {member, end, {}, 0};
    return body;
}

void add_row(Pattern &pattern, const Member &member, uint32_t first_link, uint32_t coordinate) {
    const Layout &layout = member.layout;
    const uint32_t first_term = count_of(pattern.terms), first_action = count_of(pattern.actions);
    for (uint32_t link = 0; link < layout.link_count(); ++link) {
        const bool only_turns = is_angle(layout.geometry == Geometry::gear ? layout.geared[link] : coordinate);
        pattern.terms.push_back(
            {count_of(pattern.rows), first_link + link, pattern.links[first_link + link].body_a, only_turns});
        pattern.terms.push_back(
            {count_of(pattern.rows), first_link + link, pattern.links[first_link + link].body_b, only_turns});
    }
    for (uint32_t index = 0; index < effect_count; ++index) {
        const auto effect = static_cast<Effect>(index);
        if (layout.has(coordinate, effect)) {
            pattern.actions.push_back(effect);
            pattern.has_loop = pattern.has_loop || (member.closes_loop != 0 && effect >= Effect::hard_limit);
        }
    }
    (pattern.actions[first_action] == Effect::lock ? pattern.locked_rows : pattern.bounded_rows)
        .push_back(count_of(pattern.rows));
    const bool counts_turns = layout.counts_turns != 0 && coordinate == PHY_DOF_RX;
    pattern.rows.push_back({coordinate,
                            member.closes_loop != 0,
                            is_angle(coordinate) && !counts_turns,
                            {first_term, count_of(pattern.terms)},
                            {first_action, count_of(pattern.actions)}});
}

void add_joint(Pattern &pattern, const Array<Member> &members, uint32_t member) {
    const Layout &layout = members[member].layout;
    const uint32_t first_link = count_of(pattern.links), first_row = count_of(pattern.rows);
    for (uint32_t link = 0; link < layout.link_count(); ++link) {
        pattern.links.push_back({add_body(pattern, members, member, 2 * link),
                                 add_body(pattern, members, member, 2 * link + 1),
                                 layout.geometry == Geometry::pulley});
    }
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        if (layout.effects[coordinate] != 0) {
            add_row(pattern, members[member], first_link, coordinate);
        }
    }
    pattern.joints.push_back({layout, member, first_link, {first_row, count_of(pattern.rows)}});
}

void list_terms_by_body(Pattern &pattern) {
    Indices &list = pattern.terms_by_body;
    for (uint32_t term = 0; term < count_of(pattern.terms); ++term) {
        if (pattern.terms[term].body < pattern.dynamic_count) {
            list.push_back(term);
        }
    }
    const auto key = [&](uint32_t term) {
        return std::make_tuple(pattern.terms[term].body, pattern.terms[term].only_turns, term);
    };
    std::sort(list.begin(), list.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    for (uint32_t place = 0; place < count_of(list); ++place) {
        const Pattern::Term &term = pattern.terms[list[place]];
        Pattern::Body &body = pattern.bodies[term.body];
        body.terms = {body.terms.end == 0 ? place : body.terms.first, place + 1};
        body.pushing_terms += term.only_turns ? 0 : 1;
        pattern.scratch_count = std::max(pattern.scratch_count, 6 * (body.terms.end - body.terms.first));
    }
}

void lay_out_columns(Pattern &pattern, const Graph &graph) {
    const uint32_t row_count = count_of(pattern.rows);
    Array<Span> rows_by_member(graph.size(), Span{}, graph.get_allocator());
    for (const Pattern::Joint &joint : pattern.joints) {
        rows_by_member[joint.member] = joint.rows;
    }
    Indices &entries = pattern.entry_rows;
    const auto add_entries = [&](Span rows) {
        for (uint32_t row = rows.first; row < rows.end; ++row) {
            entries.push_back(row);
        }
    };
    add_entries({0, row_count});
    for (const Pattern::Joint &joint : pattern.joints) {
        for (uint32_t column = joint.rows.first; column < joint.rows.end; ++column) {
            const uint32_t start = count_of(entries);
            pattern.column_starts.push_back(start);
            add_entries({column + 1, joint.rows.end});
            for (const uint32_t neighbour : graph[joint.member]) {
                add_entries(rows_by_member[neighbour]);
            }
            std::sort(entries.begin() + start, entries.end());
            pattern.scratch_count = std::max(pattern.scratch_count, count_of(entries) - start);
        }
    }
    pattern.column_starts.push_back(count_of(entries));
}

uint32_t find_entry(const Pattern &pattern, uint32_t row_a, uint32_t row_b) {
    const uint32_t column = std::min(row_a, row_b), row = std::max(row_a, row_b);
    const uint32_t *entries = pattern.entry_rows.data();
    const uint32_t *found =
        std::lower_bound(entries + pattern.column_starts[column], entries + pattern.column_starts[column + 1], row);
    return row == column ? row : static_cast<uint32_t>(found - entries);
}

void list_products(Pattern &pattern) {
    const auto row_at = [&](uint32_t place) { return pattern.terms[pattern.terms_by_body[place]].row; };
    for (const Pattern::Body &body : pattern.bodies) {
        for (uint32_t i = body.terms.first; i < body.terms.end; ++i) {
            for (uint32_t j = body.terms.first; j <= i; ++j) {
                if (i != j && row_at(i) == row_at(j)) {
                    pattern.products.push_back(pattern.entry_count() + count_of(pattern.doubled_rows));
                    pattern.doubled_rows.push_back(row_at(i));
                } else {
                    pattern.products.push_back(find_entry(pattern, row_at(i), row_at(j)));
                }
            }
        }
    }
}

// All of a joint's columns have the same rows below the joint's own, and its last column has only those.
void list_updates(Pattern &pattern) {
    for (const Pattern::Joint &joint : pattern.joints) {
        const uint32_t end = pattern.column_starts[joint.rows.end];
        for (uint32_t i = pattern.column_starts[joint.rows.end - 1]; i < end; ++i) {
            for (uint32_t j = pattern.column_starts[joint.rows.end - 1]; j <= i; ++j) {
                pattern.updates.push_back(find_entry(pattern, pattern.entry_rows[i], pattern.entry_rows[j]));
            }
        }
    }
}

} // namespace

bool build_pattern(const Array<Member> &members, uint64_t budget, Pattern &pattern) {
    pattern.dynamic_count = count_dynamic_bodies(members);
    Graph graph = connect(members, pattern.dynamic_count);
    Indices order(members.get_allocator());
    pattern.cost = eliminate(members, budget, graph, order);
    if (pattern.cost > budget) {
        return false;
    }
    pattern.bodies.resize(pattern.dynamic_count);
    for (const uint32_t member : order) {
        add_joint(pattern, members, member);
    }
    list_terms_by_body(pattern);
    lay_out_columns(pattern, graph);
    list_products(pattern);
    list_updates(pattern);
    return true;
}

} // namespace phy_builtin::joints
