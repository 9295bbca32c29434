// Word count as Storm's books have it: sentences → split → count → report.
#include <teacup/text.hpp>

#include <charconv>

#include "bolts.hpp"
#include "sentence_spout.hpp"

namespace {

constexpr const char* kAbout =
    R"(Counts the words of FILE, of standard input for "-", or of a few built-in sentences.

  [FILE|-] [--top N] [--ack] [--output FILE]

  --top N        Print only the N commonest words
  --ack          Track every sentence until its words have been counted
  --output FILE  Keep the counts in that file, instead of printing them at the end
)";

struct Options {
  std::optional<std::string> input;
  std::string output;
  std::size_t top = SIZE_MAX;
  bool ack = false;
};

Options parse(const std::vector<std::string>& args) {
  using teacup::text::quote;
  Options options;
  bool flagsOver = false;
  for (auto arg = args.begin(); arg != args.end(); ++arg) {
    const std::string flag = arg->substr(0, arg->find('='));
    const auto value = [&] {
      if (flag != *arg) return arg->substr(flag.size() + 1);
      if (++arg == args.end()) throw teacup::Error(flag + " needs a value");
      return *arg;
    };
    if (flagsOver || *arg == "-" || !arg->starts_with('-')) {
      if (options.input)
        throw teacup::Error("it counts one file, but got " + quote(*options.input) + " and " + quote(*arg));
      options.input = *arg;
    } else if (*arg == "--") {
      flagsOver = true;
    } else if (*arg == "--ack") {
      options.ack = true;
    } else if (flag == "--output") {
      options.output = value();
    } else if (flag == "--top") {
      const std::string number = value();
      const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), options.top);
      if (error != std::errc() || *end != '\0')
        throw teacup::Error("--top needs a whole number, not " + quote(number));
    } else {
      throw teacup::Error("unknown flag " + quote(*arg) + " (see --help)");
    }
  }
  return options;
}

void submit(const std::vector<std::string>& args) {
  using namespace word_count;
  const Options options = parse(args);
  const auto reader = options.input ? std::make_shared<teacup::TextReader>(*options.input) : nullptr;

  teacup::TopologyBuilder builder;
  builder.setSpout("sentences", SentenceSpout(reader, options.ack)).setNumTasks(1).setMaxSpoutPending(10'000);
  builder.setBolt("split", SplitBolt(), 2).shuffleGrouping("sentences");
  builder.setBolt("count", CountBolt(), 2).fieldsGrouping("split", {"word"});
  builder.setBolt("report", ReportBolt(options.top, options.output)).setNumTasks(1).globalGrouping("count");
  teacup::StormSubmitter::submitTopologyWithProgressBar("word-count", {}, builder.createTopology());
}

}  // namespace

int main(int argc, char** argv) { return teacup::run(argc, argv, submit, kAbout); }
