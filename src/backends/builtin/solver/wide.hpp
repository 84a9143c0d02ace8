// Arithmetic on PHY_LANES floats at once. Lanes never mix and every operation is correctly rounded, so a lane's result
// is the same at any width. All of it is private to the including file, which is compiled for one instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace phy_builtin {
namespace {

inline constexpr uint32_t lanes = PHY_LANES;

using Wide = float __attribute__((vector_size(4 * PHY_LANES)));
using Mask = int32_t __attribute__((vector_size(4 * PHY_LANES)));

inline constexpr Mask every_lane = ~Mask{};

// A call would pass its vectors through memory.
#define PHY_WIDE_INLINE inline __attribute__((always_inline))

struct Wide3 {
    Wide x, y, z;
};

// Four floats that lie together in each lane's record.
struct Wide4 {
    Wide3 v;
    Wide w;
};

struct WideSymmetric {
    Wide xx, yy, zz, xy, xz, yz;
};

PHY_WIDE_INLINE Wide splat(float value) {
    return value - Wide{};
}

#ifdef __SSE2__
#if PHY_LANES == 16
// The forms that mask nothing out, since GCC 12 warns of an undefined vector inside the plain ones.
#define PHY_INTRINSIC(name, ...) _mm512_maskz_##name##_ps(0xffff, __VA_ARGS__)

PHY_WIDE_INLINE uint32_t bits_of(Mask mask) {
    return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask));
}

PHY_WIDE_INLINE Wide load_row(const float *const *records, uint32_t lane, uint32_t at) {
    Wide row = _mm512_castps128_ps512(_mm_loadu_ps(records[lane] + at));
    row = _mm512_insertf32x4(row, _mm_loadu_ps(records[lane + 4] + at), 1);
    row = _mm512_insertf32x4(row, _mm_loadu_ps(records[lane + 8] + at), 2);
    return _mm512_insertf32x4(row, _mm_loadu_ps(records[lane + 12] + at), 3);
}

PHY_WIDE_INLINE void store_row(float *const *records, uint32_t lane, uint32_t at, Wide row) {
    _mm_storeu_ps(records[lane] + at, _mm512_maskz_extractf32x4_ps(0xf, row, 0));
    _mm_storeu_ps(records[lane + 4] + at, _mm512_maskz_extractf32x4_ps(0xf, row, 1));
    _mm_storeu_ps(records[lane + 8] + at, _mm512_maskz_extractf32x4_ps(0xf, row, 2));
    _mm_storeu_ps(records[lane + 12] + at, _mm512_maskz_extractf32x4_ps(0xf, row, 3));
}
#elif PHY_LANES == 8
#define PHY_INTRINSIC(name, ...) _mm256_##name##_ps(__VA_ARGS__)

PHY_WIDE_INLINE uint32_t bits_of(Mask mask) {
    return static_cast<uint32_t>(_mm256_movemask_ps(reinterpret_cast<Wide>(mask)));
}

// Lanes transpose in sets of four.
PHY_WIDE_INLINE Wide load_row(const float *const *records, uint32_t lane, uint32_t at) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(records[lane] + at)),
                                _mm_loadu_ps(records[lane + 4] + at), 1);
}

PHY_WIDE_INLINE void store_row(float *const *records, uint32_t lane, uint32_t at, Wide row) {
    _mm_storeu_ps(records[lane] + at, _mm256_castps256_ps128(row));
    _mm_storeu_ps(records[lane + 4] + at, _mm256_extractf128_ps(row, 1));
}
#else
#define PHY_INTRINSIC(name, ...) _mm_##name##_ps(__VA_ARGS__)

PHY_WIDE_INLINE uint32_t bits_of(Mask mask) {
    return static_cast<uint32_t>(_mm_movemask_ps(reinterpret_cast<Wide>(mask)));
}

PHY_WIDE_INLINE Wide load_row(const float *const *records, uint32_t lane, uint32_t at) {
    return _mm_loadu_ps(records[lane] + at);
}

PHY_WIDE_INLINE void store_row(float *const *records, uint32_t lane, uint32_t at, Wide row) {
    _mm_storeu_ps(records[lane] + at, row);
}
#endif

PHY_WIDE_INLINE Wide min(Wide a, Wide b) {
    return PHY_INTRINSIC(min, a, b);
}

PHY_WIDE_INLINE Wide max(Wide a, Wide b) {
    return PHY_INTRINSIC(max, a, b);
}

PHY_WIDE_INLINE Wide sqrt(Wide a) {
    return PHY_INTRINSIC(sqrt, a);
}

PHY_WIDE_INLINE Wide4 transpose(Wide a, Wide b, Wide c, Wide d) {
    const Wide low_ab = PHY_INTRINSIC(unpacklo, a, b), high_ab = PHY_INTRINSIC(unpackhi, a, b);
    const Wide low_cd = PHY_INTRINSIC(unpacklo, c, d), high_cd = PHY_INTRINSIC(unpackhi, c, d);
    return {{PHY_INTRINSIC(shuffle, low_ab, low_cd, 0x44), PHY_INTRINSIC(shuffle, low_ab, low_cd, 0xee),
             PHY_INTRINSIC(shuffle, high_ab, high_cd, 0x44)},
            PHY_INTRINSIC(shuffle, high_ab, high_cd, 0xee)};
}

// The four floats from index `at` of each lane's record.
PHY_WIDE_INLINE Wide4 gather(const float *const *records, uint32_t at) {
    return transpose(load_row(records, 0, at), load_row(records, 1, at), load_row(records, 2, at),
                     load_row(records, 3, at));
}

PHY_WIDE_INLINE void scatter(float *const *records, uint32_t at, const Wide4 &values) {
    const Wide4 rows = transpose(values.v.x, values.v.y, values.v.z, values.w);
    store_row(records, 0, at, rows.v.x);
    store_row(records, 1, at, rows.v.y);
    store_row(records, 2, at, rows.v.z);
    store_row(records, 3, at, rows.w);
}
#else
PHY_WIDE_INLINE uint32_t bits_of(Mask mask) {
    const Mask bits = mask & Mask{1, 2, 4, 8};
    return static_cast<uint32_t>(bits[0] | bits[1] | bits[2] | bits[3]);
}

PHY_WIDE_INLINE Wide min(Wide a, Wide b) {
    return a < b ? a : b;
}

PHY_WIDE_INLINE Wide max(Wide a, Wide b) {
    return a > b ? a : b;
}

PHY_WIDE_INLINE Wide sqrt(Wide a) {
    return Wide{__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
}

PHY_WIDE_INLINE Wide4 gather(const float *const *records, uint32_t at) {
    Wide rows[lanes];
    for (uint32_t lane = 0; lane < lanes; lane++) {
        std::memcpy(&rows[lane], records[lane] + at, sizeof(Wide));
    }
    const auto column = [&rows](int i) { return Wide{rows[0][i], rows[1][i], rows[2][i], rows[3][i]}; };
    return {{column(0), column(1), column(2)}, column(3)};
}

PHY_WIDE_INLINE void scatter(float *const *records, uint32_t at, const Wide4 &values) {
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const Wide row = {values.v.x[lane], values.v.y[lane], values.v.z[lane], values.w[lane]};
        std::memcpy(records[lane] + at, &row, sizeof row);
    }
}
#endif

PHY_WIDE_INLINE bool any(Mask mask) {
    return bits_of(mask) != 0;
}

PHY_WIDE_INLINE Wide abs(Wide a) {
    return max(a, -a);
}

// 1 / value, or 0 where the value is not above `least`.
PHY_WIDE_INLINE Wide invert_above(Wide value, Wide least) {
    return value > least ? 1.0f / value : Wide{};
}

PHY_WIDE_INLINE Wide3 operator+(const Wide3 &a, const Wide3 &b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

PHY_WIDE_INLINE Wide3 operator-(const Wide3 &a, const Wide3 &b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

PHY_WIDE_INLINE Wide3 operator*(const Wide3 &a, Wide factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
}

PHY_WIDE_INLINE Wide3 pick(Mask mask, const Wide3 &chosen, const Wide3 &otherwise) {
    return {mask ? chosen.x : otherwise.x, mask ? chosen.y : otherwise.y, mask ? chosen.z : otherwise.z};
}

// Component by component.
PHY_WIDE_INLINE Wide3 operator*(const Wide3 &a, const Wide3 &b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

PHY_WIDE_INLINE Wide3 operator*(const WideSymmetric &m, const Wide3 &v) {
    return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
            m.xz * v.x + m.yz * v.y + m.zz * v.z};
}

PHY_WIDE_INLINE Wide dot(const Wide3 &a, const Wide3 &b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PHY_WIDE_INLINE Wide3 cross(const Wide3 &a, const Wide3 &b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PHY_WIDE_INLINE Wide3 rotate(const Wide4 &quaternion, const Wide3 &v) {
    const Wide3 half = cross(quaternion.v, v), twice = half + half;
    return v + twice * quaternion.w + cross(quaternion.v, twice);
}

// A linear and an angular velocity, or displacement.
struct Twist {
    Wide3 linear, angular;
};

constexpr uint32_t float_index(size_t bytes) {
    return static_cast<uint32_t>(bytes / sizeof(float));
}

// Six floats of each record. Two more must follow them, which scattering sets to zero.
PHY_WIDE_INLINE Twist gather_twist(const float *const *motions, uint32_t at) {
    const Wide4 first = gather(motions, at), second = gather(motions, at + 4);
    return {first.v, {first.w, second.v.x, second.v.y}};
}

PHY_WIDE_INLINE void scatter_twist(float *const *motions, uint32_t at, const Twist &twist) {
    scatter(motions, at, {twist.linear, twist.angular.x});
    scatter(motions, at + 4, {{twist.angular.y, twist.angular.z, Wide{}}, Wide{}});
}

} // namespace
} // namespace phy_builtin
