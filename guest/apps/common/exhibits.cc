#include "apps/common/exhibits.h"

namespace apps {
namespace {

u64 default_of(Field field) { return field_defaults[static_cast<u16>(field)]; }

constexpr auto report_as_new = [](Field field, const void* location, u64, u64 value) {
    report_change(field, location, default_of(field), value);
};

constexpr auto report_as_gone = [](Field field, const void* location, u64, u64 value) {
    report_change(field, location, value, default_of(field));
};

}  // namespace

[[gnu::used]] constinit Exhibits exhibits;

std::optional<u64> Exhibit::place_of(const void* location) const {
    const u64 offset = Word(location).bits - Word(first).bits;
    if (offset >= count * stride || offset % stride >= fields.count() * fields.word_size ||
        !has_record(offset / stride)) {
        return std::nullopt;
    }
    return offset / stride;
}

void Exhibit::for_each_word_at(u64 place, WordVisitor visit) const {
    const u8* word = first + place * stride;
    for (u64 index = 0; index < fields.count(); index++, word += fields.word_size) {
        const u64 value = fields.word_size == 1 ? *word : *reinterpret_cast<const u64*>(word);
        if (value == default_of(fields[index])) continue;
        visit(fields[index], word, keys.first + place * keys.step, value);
    }
}

void Exhibit::for_each_word(WordVisitor visit) const {
    for (u64 row = 0; 64 * row < count; row++) {
        u64 places = occupied != nullptr ? occupied[row].load() : ~u64{0};
        for (; places != 0; places &= places - 1) {
            const u64 place = 64 * row + std::countr_zero(places);
            if (place < count) for_each_word_at(place, visit);
        }
    }
}

std::optional<u64> Exhibits::key_of(const void* location) const {
    for (const Exhibit& exhibit : list) {
        if (const std::optional<u64> place = exhibit.place_of(location)) {
            return exhibit.keys.first + *place * exhibit.keys.step;
        }
    }
    return std::nullopt;
}

void Shown::show(const Exhibit& exhibit) {
    const vms::SpinGuard guard(exhibits.changing);
    exhibit_ = std::ranges::find(exhibits.list, nullptr, &Exhibit::first);
    verify(exhibit_ != exhibits.list.end(), "too many exhibits:", exhibits.list.size());
    *exhibit_ = exhibit;
    if (is_watched()) exhibit.for_each_word(report_as_new);
}

Shown::~Shown() {
    if (exhibit_ == nullptr) return;
    const vms::SpinGuard guard(exhibits.changing);
    if (is_watched()) exhibit_->for_each_word(report_as_gone);
    *exhibit_ = {};
}

void ShownPlaces::show(Fields fields, Range within, u64 alignment, vms::Arena* bits) {
    if (!is_watchable || bits == nullptr) return;
    const VirtAddr first = within.start.rounded_down(alignment);
    const u64 count = (within.end.rounded_up(alignment) - first) / alignment;
    Shown::show({fields,
                 {first.value, alignment},
                 reinterpret_cast<const u8*>(first.value),
                 count,
                 alignment,
                 bits->take<std::atomic<u64>>(round_up(count, 64) / 64).data()});
}

void ShownPlaces::note_arrival(const void* record) {
    const u64 place = (Word(record).bits - exhibit_->keys.first) / exhibit_->stride;
    verify(place < exhibit_->count, "the heap is damaged: it has led to", Word(record).bits);
    exhibit_->occupied[place / 64] |= u64{1} << place % 64;
}

void ShownPlaces::note_departure(const void* record) {
    const std::optional<u64> place = exhibit_->place_of(record);
    if (!place) platform::panic("the heap is damaged: it has no header at", Word(record).bits);
    exhibit_->for_each_word_at(*place, report_as_gone);
    exhibit_->occupied[*place / 64] &= ~(u64{1} << *place % 64);
}

}  // namespace apps
