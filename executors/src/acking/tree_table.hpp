#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace teacup {

/// A tree's id is its spout task above a sequence number, so trees that live together lie together.
namespace tree {

inline constexpr int kSequenceBits = 48;
inline constexpr std::uint64_t kPageSize = 64;

constexpr std::uint64_t firstOf(int task) { return static_cast<std::uint64_t>(task) << kSequenceBits; }
constexpr int spoutOf(std::uint64_t root) { return static_cast<int>(root >> kSequenceBits); }

}  // namespace tree

/// A map from tree id to `Entry`, in recycled pages of consecutive ids.
template <class Entry>
class TreeTable {
 public:
  std::size_t size() const { return size_; }
  std::size_t pages() const { return pageCount_; }

  /// Makes a default entry if there is none.
  Entry& operator[](std::uint64_t root) {
    Page* page = findPage(root);
    if (page == nullptr) page = addPage(root / tree::kPageSize);
    size_ += (page->used & bitOf(root)) == 0 ? 1 : 0;
    page->used |= bitOf(root);
    return page->entries[root % tree::kPageSize];
  }

  Entry* find(std::uint64_t root) {
    Page* page = findPage(root);
    return page != nullptr && (page->used & bitOf(root)) != 0 ? &page->entries[root % tree::kPageSize] : nullptr;
  }

  /// The entry must exist.
  void erase(std::uint64_t root) {
    Page** link = &bucketOf(root / tree::kPageSize);
    while ((*link)->number != root / tree::kPageSize) link = &(*link)->next;
    Page* page = *link;
    page->entries[root % tree::kPageSize] = Entry();
    --size_;
    page->used &= ~bitOf(root);
    if (page->used != 0) return;
    *link = page->next;
    page->next = spare_;
    spare_ = page;
    --pageCount_;
  }

  /// `obsolete` is given the highest id that a page can hold.
  template <class Predicate>
  void erasePagesIf(const Predicate& obsolete) {
    for (const auto& page : owned_) {
      const std::uint64_t first = page->number * tree::kPageSize;
      if (page->used == 0 || !obsolete(first + tree::kPageSize - 1)) continue;
      while (page->used != 0) erase(first + static_cast<std::uint64_t>(std::countr_zero(page->used)));
    }
  }

 private:
  struct Page {
    std::uint64_t number = 0;
    std::uint64_t used = 0;
    Page* next = nullptr;
    std::array<Entry, tree::kPageSize> entries = {};
  };

  static std::uint64_t bitOf(std::uint64_t root) { return std::uint64_t{1} << root % tree::kPageSize; }
  Page*& bucketOf(std::uint64_t number) {
    return buckets_[(number * 0x9E3779B97F4A7C15 >> 32) & (buckets_.size() - 1)];
  }

  Page* findPage(std::uint64_t root) {
    const std::uint64_t number = root / tree::kPageSize;
    Page* page = bucketOf(number);
    while (page != nullptr && page->number != number) page = page->next;
    return page;
  }

  void addToBucket(Page& page) {
    Page*& first = bucketOf(page.number);
    page.next = first;
    first = &page;
  }

  Page* addPage(std::uint64_t number) {
    ++pageCount_;
    if (pageCount_ * 2 > buckets_.size()) {
      buckets_.assign(buckets_.size() * 2, nullptr);
      for (const auto& page : owned_) {
        if (page->used != 0) addToBucket(*page);
      }
    }
    Page* page = spare_;
    if (page != nullptr) {
      spare_ = page->next;
    } else {
      page = owned_.emplace_back(std::make_unique<Page>()).get();
    }
    page->number = number;
    addToBucket(*page);
    return page;
  }

  std::vector<Page*> buckets_ = std::vector<Page*>(8);
  std::vector<std::unique_ptr<Page>> owned_;
  Page* spare_ = nullptr;
  std::size_t pageCount_ = 0;
  std::size_t size_ = 0;
};

}  // namespace teacup
