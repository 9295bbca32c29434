#pragma once

#include <teacup/components/context.hpp>
#include <teacup/state/stateful_bolt.hpp>

#include "spout/input.hpp"
#include "warn_once.hpp"

namespace teacup::connectors {

/// Finds a task's files, and tells for each which stored position is its own, whatever it has been renamed to.
class InputList {
 public:
  using Inputs = std::map<std::int64_t, Input>;

  InputList(const FileSpout::Settings& settings, KeyValueState& state, const Config& conf,
            TopologyContext& context);

  Inputs& inputs() { return inputs_; }
  /// Looks at the files again. None may have a reader meanwhile.
  void scan();
  /// Gives the input its file. Returns false if the file has changed since the last scan.
  bool open(Input& input);
  /// Call it when the input's reader is dropped.
  void close(Input& input) const;
  /// Takes what has come through a pipe. Returns whether there may be more records.
  bool pump(Input& input);
  void save();

 private:
  struct Listed {
    std::string path;
    FileStatus status;
    bool isClaimed = false;
  };

  std::vector<Listed> list();
  void expand(const std::string& pattern, std::vector<Listed>& files);
  void addPipe(const std::string& path);
  bool claim(Input& input, const std::string& path, const FileStatus& status);
  bool claimListed(Input& input, Listed& file);
  bool keepFollowing(Input& input);
  bool findCopy(Input& input, std::vector<Listed>& listed);
  void finishRotated();
  void addNew(const std::vector<Listed>& listed);
  bool mayBeCopyInProgress(const Listed& file);
  void forget(std::int64_t key);
  Input& add(const std::string& path);
  bool isWanted(const std::string& path) const;
  void warnOnce(const std::string& warning);

  const FileSpout::Settings& settings_;
  KeyValueState& state_;
  const Config& conf_;
  TopologyContext& context_;
  Inputs inputs_;
  std::int64_t nextKey_ = 0;
  bool isFirstScan_ = true;
  std::map<FileIdentity, TimePoint> copiesSince_;
  WarnOnce warnings_;
  std::size_t rememberedWarnings_ = 0;
};

}  // namespace teacup::connectors
