#include "apps/vmcache/vmcache.h"

namespace apps {

Result<> VmCache::start(u64 descriptor, u64 pool_frames, u64 flags, u64 batch) {
    const u64 pages = TRY(files_.size_of(descriptor)) / page_size;
    if (pool_frames == 0 || pool_frames > FrameArray<PageRecord>::longest) {
        return vms::refuse(Refusal::bad_vmcache_pool, pool_frames);
    }
    if (pool_frames > space_.memory.free_bytes() / page_size) return fail(Error::enomem);
    if ((flags & ~linux_abi::vmcache_exmap) != 0) return vms::refuse(Refusal::unknown_flags, flags);
    if (batch > largest_batch) return vms::refuse(Refusal::bad_batch, batch);

    TRY(flags == linux_abi::vmcache_exmap
            ? backing_.start_on_exmap(descriptor, pages * page_size, pool_frames)
            : backing_.start_on_plain_calls(descriptor));
    TRY(pages_.allocate(space_, pages));
    TRY(resident_.start(space_, pool_frames));

    probe(Probe::vmcache_begin, backing_.range().start, pages * page_size, pool_frames);
    for (PageRecord& record : pages_.all()) std::construct_at(&record);
    state_.start = backing_.range().start;
    state_.pages = pages;
    state_.pool = pool_frames;
    state_.batch = batch != 0 ? batch : std::clamp<u64>(pool_frames / 8, 1, largest_batch);
    state_.file = descriptor;
    state_.on_exmap = flags;
    shown_state_.show_one(state_);
    shown_pages_.show(pages_.all());
    shown_holds_.show(std::span<Hold>(holds_));
    return {};
}

Result<> VmCache::resize(PageId page, u64 count) {
    TRY(check(page));
    if (count == 0 || count > state_.pool || count > pages_.size() - page) {
        return vms::refuse(Refusal::bad_page_size, count * page_size);
    }
    probe(Probe::vmcache_resize, page, address_of(page), count * page_size);
    // All the identifiers that it has or will have are locked, so that none is loaded meanwhile.
    u64 locked = 0;
    u64 present_count = 1;
    for (; locked < std::max(count, present_count); locked++) {
        const PageWord word = pages_[page + locked].word.load();
        if (word.state != PageWord::evicted) break;
        if (!change_state(page + locked, word, PageWord::locked)) break;
        const PageShape shape = pages_[page + locked].shape.load();
        if (locked == 0) present_count += shape.more_pages;
        if (locked == 0 ? shape.is_part != 0 : shape.more_pages != 0) {
            change_state(page + locked, pages_[page + locked].word.load(), PageWord::evicted);
            break;
        }
    }
    const bool has_all = locked == std::max(count, present_count);
    for (u64 i = 0; i < locked; i++) {
        PageRecord& record = pages_[page + i];
        if (has_all) {
            record.shape.store(
                {.is_part = 0 < i && i < count, .more_pages = i == 0 ? count - 1 : 0});
        }
        change_state(page + i, record.word.load(), PageWord::evicted);
    }
    if (!has_all) return vms::refuse(Refusal::cannot_resize, page + locked);
    return {};
}

}  // namespace apps
