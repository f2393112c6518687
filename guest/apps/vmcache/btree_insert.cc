// Changing the tree. All that can fail comes before the first write.
#include "apps/common/words.h"
#include "apps/vmcache/btree.h"

namespace apps {

Result<u64> BTree::insert(u64 key, u64 value) {
    TRY(check_open());
    return until_valid([&] { return try_to_insert(key, value); });
}

// After a split it begins again, as after any change under it.
Result<u64> BTree::try_to_insert(u64 key, u64 value) {
    std::optional<Visit> parent;
    Visit node = TRY(visit(root));
    while (node.height > 1 && !is_full(node)) {
        parent = node;
        node = TRY(child_for(node, key));
    }
    const std::optional<u64> index = node.height == 1 ? TRY(index_of(node, key)) : std::nullopt;
    if (index || !is_full(node)) {
        TRY(put_in_leaf(node, index, key, value));
        return index ? 0 : 1;
    }
    TRY(parent ? split(*parent, node) : split_root(node));
    return fail(Error::eagain);
}

Result<> BTree::put_in_leaf(const Visit& leaf, std::optional<u64> index, u64 key, u64 value) {
    const PageId page = leaf.seen.page;
    TRY(cache_.upgrade(leaf.seen));
    const Fixed fixed(cache_, page);
    BTreeNode node;
    TRY(read_fixed(page, node));
    probe(Probe::btree_put, page, cache_.address_of(page), key);
    if (index) {
        *node.payload(*index) = value;
    } else {
        node.insert(key, value);
    }
    return write_fixed(page, node);
}

Result<> BTree::split(const Visit& parent, const Visit& full) {
    TRY(cache_.upgrade(parent.seen));
    const Fixed fixed_parent(cache_, parent.seen.page);
    TRY(cache_.upgrade(full.seen));
    const Fixed fixed_left(cache_, full.seen.page);
    const PageId new_page = TRY(fix_new_page());
    const Fixed fixed_right(cache_, new_page);

    probe(Probe::btree_split, full.seen.page, cache_.address_of(full.seen.page), new_page);
    BTreeNode node;
    BTreeNode right;
    TRY(read_fixed(full.seen.page, node));
    node.split(right, new_page);
    TRY(write_fixed(new_page, right));
    TRY(write_fixed(full.seen.page, node));
    TRY(read_fixed(parent.seen.page, node));
    node.insert(right.body[0], new_page);
    return write_fixed(parent.seen.page, node);
}

// The root's keys move into a new child, which the next attempt finds full, and splits.
Result<> BTree::split_root(const Visit& full) {
    TRY(cache_.upgrade(full.seen));
    const Fixed fixed_root(cache_, root);
    const PageId new_page = TRY(fix_new_page());
    const Fixed fixed_child(cache_, new_page);

    probe(Probe::btree_grow, new_page, cache_.address_of(root));
    BTreeNode node;
    TRY(read_fixed(root, node));
    TRY(write_fixed(new_page, node));
    node.body = {};
    node.count = 0;
    node.height++;
    node.insert(0, new_page);
    state_.height.store(node.height);
    return write_fixed(root, node);
}

Result<PageId> BTree::fix_new_page() {
    const auto take = [&](u64& pages) { return ++pages <= cache_.state().pages; };
    const std::optional<PageId> page = state_.pages.try_update(take);
    if (!page) return vms::refuse(Refusal::file_full, cache_.state().pages.get());
    if (const Result<> fixed = cache_.fix_exclusive(*page, Contents::any); !fixed) {
        state_.pages.compare_and_swap(*page + 1, *page);  // unless another core has gone on since
        return fail(fixed.error());
    }
    return *page;
}

Result<> BTree::write_fixed(PageId page, BTreeNode& node) {
    cache_.mark_dirty(page);
    return write_words(cache_.address_of(page), node.words());
}

bool BTree::is_full(const Visit& node) const {
    return node.count >= std::min(state_.fanout.load(), BTreeNode::capacity(node.height));
}

}  // namespace apps
