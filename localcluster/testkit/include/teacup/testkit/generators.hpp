#pragma once

#include <teacup/random.hpp>
#include <teacup/values/structs.hpp>
#include <teacup/windows/time_format.hpp>

#include <functional>

namespace teacup::detail {

/// What a struct's member says about the values of a field.
struct MemberType {
  /// This is the member's default value, or for an optional that of its content.
  Value example;
  bool isOptional = false;
};
using MemberTypes = std::map<std::string, MemberType, std::less<>>;

template <class Member>
MemberType typeOfMember() {
  if constexpr (kIsA<Member, std::optional>) {
    return {Value::of(typename Member::value_type{}), true};
  } else {
    return {Value::of(Member{})};
  }
}

}  // namespace teacup::detail

namespace teacup::testkit {

/// Draws the values of one field, or whole records.
class Generator {
 public:
  /// Returns the values for that many records in a row, so that one value may depend on those before it.
  using DrawAll = std::function<ValueList(Random& random, std::size_t count)>;
  /// Returns values that are simpler than one that was drawn, the simplest first. A failure is shrunk with them.
  using Simplify = std::function<ValueList(const Value& drawn)>;

  /// `description` is for the report of what a test has covered, as in "whole numbers from 1 to 9".
  Generator(std::string description, DrawAll drawAll, Simplify simplify = {})
      : description_(std::move(description)), drawAll_(std::move(drawAll)), simplify_(std::move(simplify)) {}
  /// Takes a function that draws one value from a `Random&`. The value may be of any type that Value::of() takes.
  template <std::invocable<Random&> Function>
  Generator(Function drawOne)
      : Generator("values of the test's own", [drawOne](Random& random, std::size_t count) {
          Function fresh = drawOne;  // Each input starts with a new copy, so a mutable lambda can count.
          ValueList values;
          while (values.size() < count) values.push_back(Value::of(fresh(random)));
          return values;
        }) {}

  const std::string& description() const { return description_; }
  ValueList draw(Random& random, std::size_t count) const { return drawAll_(random, count); }
  ValueList simplify(const Value& drawn) const { return simplify_ ? simplify_(drawn) : ValueList(); }

 private:
  std::string description_;
  DrawAll drawAll_;
  Simplify simplify_;
};

namespace gen {

/// Draws from these values, so that they repeat. In most inputs one of them is hot.
Generator oneOf(const ValueList& values);
/// Draws whole numbers from `least` to `most`, both included.
Generator integers(std::int64_t least, std::int64_t most);
/// Draws numbers with fractions from `least` to `most`.
Generator reals(double least, double most);
/// Counts up from 1, so that no two records have the same value.
Generator serialNumbers();
/// Draws lines of up to five words, which repeat.
Generator sentences();

struct TimeOptions {
  /// Most records are a fraction of this apart, and some a few times this. Give it a window's length.
  std::chrono::milliseconds scale = std::chrono::seconds(10);
  /// A record may be this far behind the latest before it.
  std::chrono::milliseconds disorder = {};
  /// This is a unit, "iso8601" or a pattern, as for withTimestampField.
  TimeFormat format = "milliseconds";
};
/// Draws times that go forward, with ties, gaps, disorder, and times on the edges of windows.
Generator times(const TimeOptions& options);

}  // namespace gen

/// Says how the kit draws a job's inputs. Whatever is not said here, it works out from the fields' names, the
/// groupings and the windows.
class GeneratedInputs {
 public:
  struct Settings {
    /// The key is a spout's id and a field. The id is "" for any spout.
    std::map<std::pair<std::string, std::string>, Generator> fields = {};
    std::map<std::string, Generator> records = {};
    std::map<std::string, detail::MemberTypes> structs = {};
    std::optional<std::chrono::milliseconds> disorder = {};
    int mostRecords = 24;
  };

  /// Draws the field of that name, in any spout that has it.
  GeneratedInputs& withField(std::string field, Generator values) {
    return withField("", std::move(field), std::move(values));
  }
  GeneratedInputs& withField(std::string spout, std::string field, Generator values);
  /// Draws a spout's whole records. Each is a list with a value for each field, or a struct whose members have the
  /// fields' names.
  GeneratedInputs& withRecords(std::string spout, Generator records);
  /// Takes the types of a spout's fields from the members of a struct. A spout with one field, which is no member,
  /// emits the whole struct.
  template <detail::IsDeclared Struct>
  GeneratedInputs& withStruct(const std::string& spout) {
    detail::forEachMember<Struct>([&]<class Member, class Owner>(std::string_view name, Member Owner::*) {
      settings_.structs[spout][std::string(name)] = detail::typeOfMember<Member>();
    });
    return *this;
  }
  /// Says how far out of order the real records may be. By default they stay within the job's own lag.
  GeneratedInputs& withDisorder(std::chrono::milliseconds disorder);
  /// Each stream of a spout gets up to this many records. The default is 24.
  GeneratedInputs& withMostRecords(int count);

  const Settings& settings() const { return settings_; }

 private:
  Settings settings_;
};

}  // namespace teacup::testkit
