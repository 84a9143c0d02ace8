// Parallel loops, arrays and snapshot bytes.
#include "backends/support/arrays.hpp"
#include "backends/support/bytes.hpp"
#include "backends/support/tasks.hpp"

#include <csetjmp>
#include <cstdarg>
#include <cstdlib>

extern "C" {
#include <cmocka.h>
}

namespace {

// Takes the tasks backwards, as threads might.
void run_backwards(phy_task_fn task, uint32_t count, void *data, void * /*context*/) {
    while (count-- > 0) {
        task(count, count % 2, data);
    }
}

void a_split_loop_visits_each_item_once_in_runs_of_at_least_its_grain(void ** /*state*/) {
    for (const uint32_t threads : {1u, 2u, 7u}) {
        for (uint32_t count = 0; count < 700; count += 13) {
            std::vector<int> visits(count + 5);
            uint32_t runs = 0;
            phyi::Tasks({run_backwards, threads, nullptr}).split(5, 5 + count, 16, [&](uint32_t first, uint32_t end) {
                assert_true(end - first >= std::min(count, 16u));
                std::for_each(visits.begin() + first, visits.begin() + end, [](int &visit) { visit++; });
                runs++;
            });
            assert_int_equal(std::count(visits.begin(), visits.begin() + 5, 0), 5);
            assert_int_equal(std::count(visits.begin() + 5, visits.end(), 1), count);
            assert_int_equal(runs > 1, threads > 1 && count >= 32);
        }
    }
}

void an_array_is_aligned_gives_its_memory_back_and_throws_when_there_is_none(void ** /*state*/) {
    int blocks = 0;
    const auto allocate = [](size_t size, void *count) -> void * {
        return size > 100000 ? nullptr : (++*static_cast<int *>(count), std::malloc(size));
    };
    const auto release = [](void *memory, void *count) {
        --*static_cast<int *>(count);
        std::free(memory);
    };
    const phy_allocator allocator = {allocate, release, &blocks};
    phyi::Array<phyi::CacheLine> lines{allocator};
    phyi::grow(lines, 3);
    assert_int_equal(reinterpret_cast<uintptr_t>(lines.data()) % 64, 0);
    assert_int_equal(blocks, 1);
    bool threw = false;
    try {
        phyi::grow(lines, 100000);
    } catch (const std::bad_alloc &) {
        threw = true;
    }
    assert_true(threw && lines.size() == 3);
    phyi::discard(lines);
    assert_int_equal(blocks, 0);
}

void records_read_back_as_written_and_not_past_the_end(void ** /*state*/) {
    char bytes[16];
    phyi::Writer writer(bytes + 1);
    writer.write(uint16_t{7});
    writer.write(2.5);
    phyi::Reader reader(bytes + 1, writer.size());
    uint16_t number = 0;
    double value = 0;
    assert_true(reader.read(number) && reader.read(value) && number == 7 && value == 2.5);
    assert_false(reader.read(number));
    assert_int_equal(reader.left(), 0);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_split_loop_visits_each_item_once_in_runs_of_at_least_its_grain),
        cmocka_unit_test(an_array_is_aligned_gives_its_memory_back_and_throws_when_there_is_none),
        cmocka_unit_test(records_read_back_as_written_and_not_past_the_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
