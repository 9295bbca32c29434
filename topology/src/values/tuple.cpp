#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/tuple.hpp>

#include "values/block_cache.hpp"
#include "values/rows_of_run.hpp"

namespace teacup {
namespace {

std::string streamOf(const Tuple& tuple) {
  return text::cat("stream ", text::quote(tuple.getSourceStreamId()), " of ",
                   text::quote(tuple.getSourceComponent()));
}

}  // namespace

void* detail::TupleData::operator new(std::size_t bytes) { return BlockCache::take(bytes); }

void detail::TupleData::operator delete(void* memory) noexcept { BlockCache::giveBack(memory, sizeof(TupleData)); }

Tuple::Tuple(Values values, Fields fields, std::string_view component, std::string_view stream, int sourceTask) {
  if (values.size() != fields.size()) {
    throw Error(text::cat("a tuple of ", text::count(values.size(), "value"), " cannot have the fields ",
                          text::list(fields.toList())));
  }
  auto origin = std::make_shared<const detail::StreamOrigin>(
      detail::StreamOrigin{std::string(component), std::string(stream), std::move(fields)});
  data_ = new detail::TupleData;
  data_->values = std::move(values);
  data_->sourceTask = sourceTask;
  data_->origin = origin.get();
  data_->owner = std::move(origin);
}

Tuple Tuple::tick(std::int64_t rateSeconds) {
  return {{rateSeconds}, {"rate_secs"}, kSystemComponent, kTickStream, kSystemTask};
}

void Tuple::release() noexcept {
  std::atomic<std::uint32_t>& references = data_->references;
  if (references.load(std::memory_order_acquire) == 1 || references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete data_;
  }
}

Values Tuple::select(const Fields& fields) const {
  Values selected;
  for (const std::string& field : fields) selected.push_back(getValueByField(field));
  return selected;
}

std::string Tuple::toString() const {
  const std::string first = text::cat(valuesOfRow(*this, 0).toString(200), " from ", streamOf(*this));
  return data_->rows == 1 ? first : text::cat("a run of ", data_->rows, " tuples that starts with ", first);
}

void Tuple::throwNoField(std::string_view field) const {
  throw Error(text::cat("no field ", text::quote(field), ": ", streamOf(*this), " has ",
                        text::list(getFields().toList()), text::didYouMean(field, getFields().toList())));
}

void Tuple::throwNoIndex(std::size_t index) const {
  throw Error(
      text::cat("no value at index ", index, ": ", streamOf(*this), " has ", text::list(getFields().toList())));
}

void Tuple::throwWrongType(std::size_t index, Value::Type type) const {
  const Value& value = getValue(index);
  throw Error(text::cat("field ", text::quote(getFields()[index]), " of ", streamOf(*this), " is ",
                        describe(value.type()), " (", value.toString(80), "), not ", describe(type)));
}

}  // namespace teacup
