#include <teacup/values/java_hash.hpp>
#include <teacup/values/json.hpp>

#include <rapidcheck.h>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

template <class Property>
bool holds(Property property) {
  const rc::detail::TestParams seeded{.seed = 1, .maxSuccess = 300};
  return rc::detail::checkTestable(property, rc::detail::TestMetadata(), seeded)
      .template is<rc::detail::SuccessResult>();
}

TEST(Value, AnyStringComesBackUnchanged) {
  EXPECT_TRUE(holds([](const std::string& bytes) {
    return Value(bytes).asString() == bytes && parseCbor(toCbor(bytes)) == Value(bytes);
  }));
}

TEST(Value, OrderAndEqualityOfStringsAreThoseOfTheirBytes) {
  EXPECT_TRUE(holds([](const std::string& a, const std::string& b) {
    return (Value(a) < Value(b)) == (a < b) && (Value(a) == Value(b)) == (a == b);
  }));
}

TEST(Value, AnAsciiStringOfAnyLengthHashesAsInJava) {
  EXPECT_TRUE(holds([](std::string ascii) {
    std::uint32_t hash = 0;
    for (char& byte : ascii) hash = hash * 31 + static_cast<std::uint32_t>(byte &= 0x7F);
    return javaHashCode(ValuesView{ascii}) == static_cast<std::int32_t>(hash + 31);
  }));
}

TEST(Value, KeepsItsTypeAndSaysSoWhenReadAsAnother) {
  EXPECT_NE(Value(1), Value(1.0));
  EXPECT_NE(Value(1), Value(true));
  EXPECT_EQ(Value(std::uint8_t{7}), Value(7LL));
  EXPECT_EQ(thrown([] { Value("x").asLong(); }), R"(the value "x" is a string, not an integer)");
  EXPECT_THAT(thrown([] { return Value(UINT64_MAX); }), HasSubstr("does not fit"));
  EXPECT_EQ(Value::list({1, "a\n\xFF", 2.0, nullptr, ValueMap{{"k", Bytes{1}}}}).toString(),
            R"([1, "a\n\xff", 2.0, null, {"k": bytes[1]}])");
}

TEST(Value, AnOpaqueObjectIsSharedAndTyped) {
  const auto object = std::make_shared<int>(5);
  EXPECT_EQ(Value::opaque(object), Value::opaque(object));
  EXPECT_EQ(Value::opaque(object).asOpaque<int>(), object);
  EXPECT_THROW(Value::opaque(object).asOpaque<double>(), Error);
  EXPECT_TRUE(Value::list({Value::opaque(object)}).holdsOpaque());
  EXPECT_EQ(object.use_count(), 1);
}

TEST(Value, NestingPastTheLimitIsRefused) {
  Value nested;
  for (int depth = 0; depth < Value::kMaxDepth; ++depth) nested = Value::list({nested});
  EXPECT_THAT(thrown([&] { Value::list({nested}); }), HasSubstr("limit of 64"));
  EXPECT_THAT(thrown([] { parseJson(std::string(100'000, '[')); }), HasSubstr("limit of 64"));
}

TEST(Values, GrowPastTheirInlineRoom) {
  Values many;
  for (int i = 0; i < 40; ++i) many.push_back(std::string(static_cast<std::size_t>(i), 'x'));
  const Values copy = many, moved = std::move(many);
  EXPECT_EQ(copy, moved);
  EXPECT_EQ(copy[39].asString().size(), 39);
}

TEST(Tuple, AWrongNameIndexOrTypeNamesTheStream) {
  const Tuple tuple = testkit::testTuple({"dog", 2}, {.fields = {"word", "count"}, .component = "split"});
  EXPECT_EQ(tuple.getLongByField("count"), 2);
  EXPECT_EQ(thrown([&] { tuple.getStringByField("wrod"); }),
            R"(no field "wrod": stream "default" of "split" has [word, count]; did you mean "word"?)");
  EXPECT_THAT(thrown([&] { tuple.getString(1); }),
              AllOf(HasSubstr("\"count\""), HasSubstr("an integer (2), not a string")));
  EXPECT_THAT(thrown([&] { tuple.getValue(2); }), HasSubstr("index 2"));
}

}  // namespace
}  // namespace teacup::tests
