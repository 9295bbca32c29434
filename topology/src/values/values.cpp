#include <teacup/values/values.hpp>

namespace teacup {

void Values::append(ValuesView values) {
  for (const Value& value : values) push_back(value);
}

void Values::take(Values& other) noexcept {
  if (other.capacity_ == kInPlace) {
    std::uninitialized_move_n(other.data_, other.size_, data_);
  } else {
    data_ = other.data_;
    capacity_ = other.capacity_;
    other.data_ = other.inPlace_;
    other.capacity_ = kInPlace;
  }
  size_ = other.size_;
  other.size_ = 0;  // Moved-from values own nothing.
}

void Values::reset() noexcept {
  clear();
  if (capacity_ != kInPlace) std::allocator<Value>().deallocate(data_, capacity_);
  data_ = inPlace_;
  capacity_ = kInPlace;
}

void Values::grow() {
  const std::uint32_t size = size_;
  const std::uint32_t capacity = capacity_ * 2;
  Value* larger = std::allocator<Value>().allocate(capacity);
  std::uninitialized_move_n(data_, size, larger);
  reset();
  data_ = larger;
  size_ = size;
  capacity_ = capacity;
}

}  // namespace teacup
