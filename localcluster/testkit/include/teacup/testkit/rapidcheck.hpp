#pragma once

// This header lets a generator of RapidCheck's draw a job's inputs. Link RapidCheck yourself.
#include <teacup/testkit/generators.hpp>

#include <rapidcheck.h>

namespace teacup::testkit::gen {

/// Draws and shrinks values with `generator`. Their type may be any that Value::of() takes.
template <class T>
Generator fromRapidCheck(rc::Gen<T> generator) {
  // RapidCheck can shrink only what it has drawn, so each value is remembered with its way to shrink.
  const auto known = std::make_shared<std::map<Value, rc::Shrinkable<T>>>();
  const auto remember = [known](const rc::Shrinkable<T>& shrinkable) {
    Value value = Value::of(shrinkable.value());
    known->insert_or_assign(value, shrinkable);
    return value;
  };
  const auto draw = [generator, remember](Random& random, std::size_t count) {
    ValueList values;
    while (values.size() < count)
      values.push_back(remember(generator(rc::Random(random.next()), rc::kNominalSize)));
    return values;
  };
  const auto simplify = [known, remember](const Value& drawn) {
    constexpr std::size_t kMostTried = 16;
    ValueList simpler;
    const auto found = known->find(drawn);
    if (found == known->end()) return simpler;
    for (const rc::Shrinkable<T>& shrunk : rc::seq::take(kMostTried, found->second.shrinks())) {
      simpler.push_back(remember(shrunk));
    }
    return simpler;
  };
  return {"values from RapidCheck", draw, simplify};
}

}  // namespace teacup::testkit::gen
