// Word count as Storm's books have it: sentences → split → count → report.
#include <teacup/text.hpp>

#include <charconv>

#include "on_bolts.hpp"
#include "on_streams.hpp"

namespace {

constexpr const char* kAbout =
    R"(Counts the words of FILE, of standard input for "-", or of a few built-in sentences.

  [FILE|-] [--top N] [--ack] [--streams] [--output FILE]

  --top N        Print only the N commonest words
  --ack          Track every piece of text until its words have been counted
  --streams      Count with the typed API, which gives the same output
  --output FILE  Keep the counts in that file, instead of printing them at the end
)";

struct Options {
  std::optional<std::string> input;
  std::string output;
  std::size_t top = SIZE_MAX;
  bool ack = false, streams = false;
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
    } else if (*arg == "--streams") {
      options.streams = true;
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

using namespace word_count;

void submit(const std::vector<std::string>& args) {
  const Options options = parse(args);
  const auto reader = options.input ? std::make_shared<teacup::TextReader>(*options.input) : nullptr;
  const SentenceSpout sentences(reader, options.ack);
  const ReportBolt report(options.top, options.output);
  teacup::StormSubmitter::submitTopologyWithProgressBar("word-count", {},
                                                        (options.streams ? onStreams : onBolts)(sentences, report));
}

}  // namespace

int main(int argc, char** argv) { return teacup::run(argc, argv, submit, kAbout); }
