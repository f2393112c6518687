// A B+tree in vmcache's pages, with optimistic lock coupling: on the way down nothing is locked,
// and each node is validated after its child has been found. A writer locks just what it changes.
//
// A full node is split as soon as an insert meets it, so its parent always has room. The root stays
// in page 0. Keys are never removed.
#pragma once

#include "apps/vmcache/btree_node.h"
#include "apps/vmcache/vmcache.h"

namespace apps {

class BTree {
public:
    struct State {
        static constexpr Fields fields{Field::btree_fanout, Field::btree_pages};
        TrackedAtomic<u64, Field::btree_fanout> fanout;  // 0 until it is open
        TrackedAtomic<u64, Field::btree_height> height;
        TrackedAtomic<u64, Field::btree_pages> pages;
    };

    explicit BTree(VmCache& cache) : cache_(cache) { shown_.show_one(state_); }

    // Finds the tree that the file has, or begins one. A fanout of 0 fills the pages.
    Result<> open(u64 fanout);

    // Gives 1 for a new key, and 0 if it has replaced a value. A failure changes no record.
    Result<u64> insert(u64 key, u64 value);
    Result<u64> lookup(u64 key);

    // Visits up to `most` records from `first_key` upwards, and returns how many.
    using Visitor = FunctionRef<Result<>(u64 key, u64 value)>;
    Result<u64> scan(u64 first_key, u64 most, Visitor visit);

    const State& state() const { return state_; }

private:
    static constexpr PageId root = 0;
    static constexpr u64 smallest_fanout = 4;
    static constexpr u64 greatest_height = 32;

    // A node as an optimistic reader has it. Until it is validated, its words may be rubbish.
    struct Visit {
        Seen seen;
        u64 count;
        u64 height;
    };

    // In btree.cc.
    Result<> check_open() const;
    Result<Visit> visit(PageId page);
    Result<u64> keys_up_to(const Visit& node, u64 key);
    Result<Visit> child_for(const Visit& node, u64 key);
    Result<Visit> leaf_for(u64 key);
    Result<std::optional<u64>> index_of(const Visit& leaf, u64 key);
    Result<> validate(const Visit& node);
    Result<> read_fixed(PageId page, BTreeNode& node);
    Result<> read_shared(PageId page, BTreeNode& node);
    Result<PageId> highest_page_under(PageId page);

    // In btree_insert.cc.
    Result<u64> try_to_insert(u64 key, u64 value);
    Result<> put_in_leaf(const Visit& leaf, std::optional<u64> index, u64 key, u64 value);
    Result<> split(const Visit& parent, const Visit& full);
    Result<> split_root(const Visit& full);
    Result<PageId> fix_new_page();
    Result<> write_fixed(PageId page, BTreeNode& node);
    bool is_full(const Visit& node) const;

    VmCache& cache_;
    State state_;
    Shown shown_;
};

// What vmcache_create makes.
struct Database {
    Database(vms::AddressSpace& space, Files& files, Instance<Exmap>& exmap)
        : cache(space, files, exmap), tree(cache) {}

    VmCache cache;
    BTree tree;
};

}  // namespace apps
