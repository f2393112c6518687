// A node of the B+tree, as it lies in its page.
//
//   word     0      1       2     3       4 …          after the keys
//            count  height  next  fanout  sorted keys  a payload for each key
//
// A leaf's payload is a value of 120 bytes. An inner node's is the child that has the keys from its
// own upwards, so both kinds split in the same way.
#pragma once

#include "apps/vmcache/page_state.h"

namespace apps {

struct BTreeNode {
    static constexpr u64 header_words = 4;
    static constexpr u64 body_words = page_size / sizeof(u64) - header_words;
    static constexpr u64 value_words = 15;

    u64 count = 0;
    u64 height = 0;   // 1 for a leaf, and 0 in a page that is no node
    PageId next = 0;  // the leaf to the right, or 0
    u64 fanout = 0;   // the most keys that a node of this tree may have
    std::array<u64, body_words> body{};

    static constexpr u64 payload_words(u64 height) { return height == 1 ? value_words : 1; }
    static constexpr u64 capacity(u64 height) { return body_words / (1 + payload_words(height)); }

    // In bytes from the start of the page.
    static constexpr u64 key_offset(u64 index) { return (header_words + index) * sizeof(u64); }
    static constexpr u64 payload_offset(u64 height, u64 index) {
        return key_offset(capacity(height) + index * payload_words(height));
    }

    std::span<u64> keys() { return {body.data(), count}; }
    u64* payload(u64 index) {
        return body.data() + capacity(height) + index * payload_words(height);
    }
    std::span<u64> words() { return {&count, header_words + body_words}; }

    // There must be room. The rest of a leaf's value is zeros.
    void insert(u64 key, u64 first_word) {
        const u64 index = std::ranges::upper_bound(keys(), key) - keys().begin();
        std::copy_backward(&body[index], &body[count], &body[count + 1]);
        std::copy_backward(payload(index), payload(count), payload(count) + payload_words(height));
        count++;
        body[index] = key;
        std::fill_n(payload(index), payload_words(height), 0);
        *payload(index) = first_word;
    }

    // Moves the upper half of the keys into `right`, which lies in `its_page`.
    void split(BTreeNode& right, PageId its_page) {
        const u64 kept = (count + 1) / 2;
        right = {.count = count - kept, .height = height, .next = next, .fanout = fanout};
        std::copy(&body[kept], &body[count], right.body.data());
        std::copy(payload(kept), payload(count), right.payload(0));
        std::fill(&body[kept], &body[count], 0);
        std::fill(payload(kept), payload(count), 0);
        count = kept;
        if (height == 1) next = its_page;
    }
};

static_assert(sizeof(BTreeNode) == page_size);

}  // namespace apps
