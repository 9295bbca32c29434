#pragma once

#include <teacup/time.hpp>
#include <teacup/values/value.hpp>

#include "spout/csv_layout.hpp"
#include "spout/pipe_spool.hpp"

namespace teacup::connectors {

/// One file or pipe that a task reads, or has read.
struct Input {
  /// From the task's state; docs/connectors.md has the format.
  static Input of(std::int64_t key, const Value& stored);
  Value toValue() const;

  /// In the task's state. Inputs are read in the order of their keys.
  std::int64_t key;
  std::string path;
  FileIdentity identity = {};
  Position position = {};

  // What follows is not stored.
  /// While it is read, and for one that is followed, so that it can be read to its end after it is deleted.
  std::shared_ptr<const OpenFile> file = {};
  std::optional<CsvLayout> layout = {};
  std::optional<FileStatus> seen = {};
  TimePoint changedAt = {};
  /// There may be a record after its position.
  bool hasMore = false;
  /// Nothing more is to be appended, so a last line needs no end.
  bool isWhole = false;
  bool isListed = false, wasRenamed = false;
  bool needsSaving = false;

  std::shared_ptr<PipeSpool> spool = {};
  std::uint64_t spooled = 0;
  /// It is not yet known whether this pipe is the one that the position is in.
  bool awaitsProof = false;
};

inline Input Input::of(std::int64_t key, const Value& stored) {
  const ValueList& list = stored.asList();
  return {key,
          std::string(list.at(0).asString()),
          {list.at(1).asLong(), list.at(2).asLong()},
          {static_cast<std::uint64_t>(list.at(3).asLong()), list.at(4).asLong(), list.at(5).asLong(),
           list.at(6).asBool(), std::string(list.at(7).asBytes().begin(), list.at(7).asBytes().end()),
           std::string(list.at(8).asBytes().begin(), list.at(8).asBytes().end())}};
}

inline Value Input::toValue() const {
  return Value::list({path, identity.inode, identity.birth, position.offset, position.line, position.records,
                      position.skipsLine, Bytes(position.head.begin(), position.head.end()),
                      Bytes(position.tail.begin(), position.tail.end())});
}

}  // namespace teacup::connectors
