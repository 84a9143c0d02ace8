// Containers over the host's allocator, for backends in C++; those in C use PHYI_ARRAY of base/memory.h. They throw
// std::bad_alloc, which the backend's entry points turn into a status.
#pragma once

#include <physics/types.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace phyi {

template <typename T>
class HostAllocator {
public:
    using value_type = T;

    // Implicit, so that a container is made as `Array<T> items{allocator}`. The hooks must outlive it.
    HostAllocator(const phy_allocator &hooks) : hooks_(&hooks) {}

    template <typename Other>
    HostAllocator(const HostAllocator<Other> &other) : hooks_(&other.hooks()) {}

    // The host aligns only as malloc does, so the block is padded and its true start is kept just before the items.
    T *allocate(size_t count) {
        const size_t size = count * sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
        size_t room = size + alignof(T);
        void *block = hooks_->allocate(room + sizeof(void *), hooks_->context);
        if (block == nullptr) {
            throw std::bad_alloc();
        }
        void *items = static_cast<char *>(block) + sizeof(void *);
        std::align(alignof(T), size, items, room);
        std::memcpy(static_cast<char *>(items) - sizeof(void *), &block, sizeof(void *));
        return static_cast<T *>(items);
    }

    void deallocate(T *items, size_t /*count*/) {
        void *block = nullptr;
        std::memcpy(&block, reinterpret_cast<char *>(items) - sizeof(void *), sizeof(void *));
        hooks_->free(block, hooks_->context);
    }

    const phy_allocator &hooks() const {
        return *hooks_;
    }

    bool operator==(const HostAllocator &other) const {
        return hooks_ == other.hooks_;
    }

    bool operator!=(const HostAllocator &other) const {
        return hooks_ != other.hooks_;
    }

private:
    const phy_allocator *hooks_;
};

template <typename T>
using Array = std::vector<T, HostAllocator<T>>;

// The unit of memory that a kernel lays out for itself.
struct alignas(64) CacheLine {
    char bytes[64];
};

template <typename T>
uint32_t count_of(const Array<T> &items) {
    return static_cast<uint32_t>(items.size());
}

// Room to spare, so that a growing scene rarely allocates: as much again for a small array, an eighth for a large one.
inline size_t with_headroom(size_t count) {
    return count + std::min<size_t>(count, count / 8 + 8192);
}

// Lengthens an array to at least `count`.
template <typename T>
void grow(Array<T> &items, size_t count) {
    if (count > items.capacity()) {
        items.reserve(with_headroom(count));
    }
    if (count > items.size()) {
        items.resize(count);
    }
}

// For the C functions that return false when they run out of memory.
inline void throw_unless_allocated(bool allocated) {
    if (!allocated) {
        throw std::bad_alloc();
    }
}

// Gives arrays' memory back.
template <typename... Arrays>
void discard(Arrays &...arrays) {
    (Arrays(arrays.get_allocator()).swap(arrays), ...);
}

// Destroys an object that `make` made.
struct Disposer {
    const phy_allocator *hooks = nullptr;
    void (*dispose)(const phy_allocator &hooks, void *object) = nullptr;
    void *object = nullptr;

    void operator()(const void * /*base*/) const {
        dispose(*hooks, object);
    }
};

// An object in the host's memory. It converts to an owner of any of the object's bases.
template <typename T>
using Owned = std::unique_ptr<T, Disposer>;

template <typename T, typename... Arguments>
Owned<T> make(const phy_allocator &hooks, Arguments &&...arguments) {
    const auto dispose = [](const phy_allocator &from, void *object) {
        static_cast<T *>(object)->~T();
        HostAllocator<T>(from).deallocate(static_cast<T *>(object), 1);
    };
    T *memory = HostAllocator<T>(hooks).allocate(1);
    try {
        return Owned<T>(::new (memory) T(std::forward<Arguments>(arguments)...), Disposer{&hooks, dispose, memory});
    } catch (...) {
        HostAllocator<T>(hooks).deallocate(memory, 1);
        throw;
    }
}

} // namespace phyi
