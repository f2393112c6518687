// Opening the tree, and reading it.
#include "apps/vmcache/btree.h"

#include "apps/common/words.h"

namespace apps {

Result<> BTree::open(u64 fanout) {
    // Each core may fix three pages in a split, and a descent needs two more to stay.
    const u64 smallest_pool = 3 * platform::core_count() + 4;
    if (cache_.state().pool < smallest_pool)
        return vms::refuse(Refusal::pool_too_small, smallest_pool);
    if (fanout == 0) fanout = BTreeNode::capacity(2);
    if (fanout < smallest_fanout || fanout > BTreeNode::capacity(2)) {
        return vms::refuse(Refusal::bad_fanout, fanout);
    }
    if (state_.fanout.load() != 0) return vms::refuse(Refusal::exists_already, 0);

    u64 height = 0;
    {
        TRY(cache_.fix_exclusive(root));
        const Fixed fixed(cache_, root);
        BTreeNode node;
        TRY(read_words(cache_.address_of(root), node.words()));
        probe(Probe::btree_open, cache_.address_of(root));
        if (std::ranges::all_of(node.words(), [](u64 word) { return word == 0; })) {
            node = {.height = 1, .fanout = fanout};
            TRY(write_fixed(root, node));
        }
        if (node.fanout < smallest_fanout) return vms::refuse(Refusal::not_a_node, root);
        fanout = node.fanout;
        height = node.height;
    }
    const PageId highest = TRY(highest_page_under(root));
    if (!state_.pages.compare_and_swap(0, highest + 1))
        return vms::refuse(Refusal::exists_already, 0);
    state_.height.store(height);
    state_.fanout.store(fanout);
    return {};
}

Result<u64> BTree::lookup(u64 key) {
    TRY(check_open());
    return until_valid([&]() -> Result<u64> {
        const Visit leaf = TRY(leaf_for(key));
        const std::optional<u64> index = TRY(index_of(leaf, key));
        const u64 value =
            index ? TRY(cache_.read_word(leaf.seen, BTreeNode::payload_offset(1, *index))) : 0;
        TRY(validate(leaf));
        if (!index) return vms::refuse(Refusal::no_such_key, key);
        return value;
    });
}

// A split moves keys only to the right, so the chain of leaves misses none that were there before.
Result<u64> BTree::scan(u64 first_key, u64 most, Visitor visit) {
    TRY(check_open());
    BTreeNode leaf;
    do {
        const Visit found = TRY(until_valid([&] { return leaf_for(first_key); }));
        TRY(read_shared(found.seen.page, leaf));
    } while (leaf.height != 1);  // the root was the only leaf, and has just been split

    u64 count = 0;
    for (u64 leaves = 0; leaves < cache_.state().pages; leaves++) {
        for (u64 index = 0; index < leaf.count && count < most; index++) {
            if (leaf.body[index] < first_key) continue;
            TRY(visit(leaf.body[index], *leaf.payload(index)));
            count++;
        }
        if (count == most || leaf.next == 0) return count;
        const PageId next = leaf.next;
        probe(Probe::btree_next_leaf, next, cache_.address_of(next));
        TRY(read_shared(next, leaf));
    }
    return vms::refuse(Refusal::not_a_node, leaf.next);
}

Result<> BTree::check_open() const {
    if (state_.fanout.load() == 0) return vms::refuse(Refusal::no_btree, 0);
    return {};
}

Result<BTree::Visit> BTree::visit(PageId page) {
    const Seen seen = TRY(cache_.begin_read(page));
    const Visit node{seen, TRY(cache_.read_word(seen, offsetof(BTreeNode, count))),
                     TRY(cache_.read_word(seen, offsetof(BTreeNode, height)))};
    if (node.height - 1 < greatest_height && node.count <= BTreeNode::capacity(node.height)) {
        return node;
    }
    TRY(validate(node));
    return vms::refuse(Refusal::not_a_node, page);
}

// A binary search, which ends whatever the keys are.
Result<u64> BTree::keys_up_to(const Visit& node, u64 key) {
    probe(Probe::btree_search, node.seen.page, cache_.address_of(node.seen.page), key);
    u64 low = 0;
    for (u64 high = node.count; low < high;) {
        const u64 middle = (low + high) / 2;
        if (TRY(cache_.read_word(node.seen, BTreeNode::key_offset(middle))) <= key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Result<BTree::Visit> BTree::child_for(const Visit& node, u64 key) {
    const u64 index = std::max<u64>(TRY(keys_up_to(node, key)), 1) - 1;
    const PageId page =
        TRY(cache_.read_word(node.seen, BTreeNode::payload_offset(node.height, index)));
    TRY(validate(node));  // or `page` might be any number
    const Visit child = TRY(visit(page));
    TRY(validate(node));  // or the child might have been split before we saw its version
    if (child.height == node.height - 1) return child;
    TRY(validate(child));
    return vms::refuse(Refusal::not_a_node, page);
}

Result<BTree::Visit> BTree::leaf_for(u64 key) {
    Visit node = TRY(visit(root));
    while (node.height > 1) node = TRY(child_for(node, key));
    return node;
}

Result<std::optional<u64>> BTree::index_of(const Visit& leaf, u64 key) {
    const u64 up_to = TRY(keys_up_to(leaf, key));
    if (up_to == 0 || TRY(cache_.read_word(leaf.seen, BTreeNode::key_offset(up_to - 1))) != key) {
        return std::nullopt;
    }
    return up_to - 1;
}

Result<> BTree::validate(const Visit& node) {
    if (!cache_.is_unchanged(node.seen)) return fail(Error::eagain);
    return {};
}

Result<> BTree::read_fixed(PageId page, BTreeNode& node) {
    TRY(read_words(cache_.address_of(page), node.words()));
    if (node.height == 0 || node.count > BTreeNode::capacity(node.height)) {
        return vms::refuse(Refusal::not_a_node, page);
    }
    return {};
}

Result<> BTree::read_shared(PageId page, BTreeNode& node) {
    TRY(cache_.fix_shared(page));
    const Fixed fixed(cache_, page);
    return read_fixed(page, node);
}

// Pages are handed out in order, so this tells where the free ones begin. It reads no leaf.
Result<PageId> BTree::highest_page_under(PageId page) {
    const Visit node = TRY(until_valid([&]() -> Result<Visit> {
        const Visit found = TRY(visit(page));
        TRY(validate(found));
        return found;
    }));
    PageId highest = page;
    for (u64 index = 0; node.height > 1 && index < node.count; index++) {
        const u64 offset = BTreeNode::payload_offset(node.height, index);
        const PageId child = TRY(cache_.read_optimistically(page, offset));
        highest = std::max(highest, child);
        if (node.height == 2) continue;
        if (TRY(cache_.read_optimistically(child, offsetof(BTreeNode, height))) !=
            node.height - 1) {
            return vms::refuse(Refusal::not_a_node, child);
        }
        highest = std::max(highest, TRY(highest_page_under(child)));
    }
    return highest;
}

}  // namespace apps
