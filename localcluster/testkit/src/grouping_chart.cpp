#include <teacup/testkit/grouping_prediction.hpp>
#include <teacup/text.hpp>

#include <cmath>

#include "prediction/figures.hpp"

namespace teacup::testkit {
namespace {

std::string svgText(double x, double y, std::string_view anchor, std::string_view words) {
  std::string escaped;
  for (const char letter : words) {
    const bool isMarkup = letter == '<' || letter == '>' || letter == '&';
    escaped += isMarkup ? text::cat("&#", int{letter}, ";") : std::string(1, letter);
  }
  return text::cat("<text x='", std::lround(x), "' y='", std::lround(y), "' text-anchor='", anchor, "'>", escaped,
                   "</text>\n");
}

const char* colourOfSeries(std::size_t series) {
  constexpr std::array kColours = {"#d55e00", "#0072b2", "#009e73", "#555555", "#cc79a7", "#e69f00"};
  return kColours[series % kColours.size()];
}

/// The dashes let a series be seen where it covers another.
std::string strokeOfSeries(std::size_t series) {
  constexpr std::array kDashes = {"none", "10 4", "none", "2 4"};
  return text::cat("stroke='", colourOfSeries(series), "' stroke-dasharray='", kDashes[series % kDashes.size()],
                   "' stroke-width='2'");
}

/// One plot over the numbers of tasks. Both of its axes are logarithmic.
class Plot {
 public:
  struct Style {
    std::string title;
    /// The plot begins this far from the left edge.
    double left;
    /// It returns 0 for a prediction that has no such figure.
    double (*figureOf)(const GroupingPrediction&);
    std::string (*label)(double);
  };

  Plot(const std::vector<const GroupingAdvice::Entry*>& series, Style style)
      : series_(series), style_(std::move(style)) {
    double least = HUGE_VAL;
    double most = 0;
    for (const GroupingAdvice::Entry* entry : series) {
      for (const GroupingPrediction& point : entry->sweep) {
        const double figure = style_.figureOf(point);
        if (figure > 0) least = std::min(least, figure);
        most = std::max(most, figure);
      }
    }
    if (most == 0) return;
    lowestPower_ = static_cast<int>(std::floor(std::log10(least)));
    highestPower_ = std::max(lowestPower_ + 1, static_cast<int>(std::ceil(std::log10(most))));
  }

  std::string draw() const {
    std::string svg = svgText(style_.left, kTop - 16, "start", style_.title) + drawAxes();
    for (std::size_t i = 0; i < series_.size(); ++i) {
      std::string points;
      for (const GroupingPrediction& point : series_[i]->sweep) {
        const double figure = style_.figureOf(point);
        if (figure == 0) continue;
        const long x = xOf(point.tasks);
        const long y = yOf(std::log10(figure));
        points += text::cat(x, ",", y, " ");
        svg += text::cat("<circle cx='", x, "' cy='", y, "' r='3' fill='", colourOfSeries(i), "'/>\n");
      }
      svg += text::cat("<polyline points='", points, "' fill='none' ", strokeOfSeries(i), "/>\n");
    }
    return svg;
  }

 private:
  static constexpr double kTop = 40;
  static constexpr double kHeight = 240;
  static constexpr double kWidth = 330;

  long xOf(int tasks) const {
    const std::vector<GroupingPrediction>& sweep = series_.front()->sweep;
    const double first = std::log2(sweep.front().tasks);
    const double span = std::log2(sweep.back().tasks) - first;
    return std::lround(style_.left + (span == 0 ? 0.5 : (std::log2(tasks) - first) / span) * kWidth);
  }
  long yOf(double power) const {
    return std::lround(kTop + kHeight * (highestPower_ - power) / (highestPower_ - lowestPower_));
  }

  std::string drawAxes() const {
    constexpr long kRoomForALabel = 28;
    std::string svg;
    for (int power = lowestPower_; power <= highestPower_; ++power) {
      svg += text::cat("<path d='M", std::lround(style_.left), " ", yOf(power), "h", std::lround(kWidth),
                       "' stroke='#dddddd'/>\n");
      svg +=
          svgText(style_.left - 8, static_cast<double>(yOf(power)) + 4, "end", style_.label(std::pow(10, power)));
    }
    long lastLabel = -kRoomForALabel;
    for (const GroupingPrediction& point : series_.front()->sweep) {
      if (xOf(point.tasks) - lastLabel < kRoomForALabel) continue;
      lastLabel = xOf(point.tasks);
      svg += svgText(static_cast<double>(lastLabel), kTop + kHeight + 20, "middle", text::cat(point.tasks));
    }
    return svg + svgText(style_.left + kWidth / 2, kTop + kHeight + 40, "middle", "tasks");
  }

  const std::vector<const GroupingAdvice::Entry*>& series_;
  Style style_;
  int lowestPower_ = 0;
  int highestPower_ = 1;
};

}  // namespace

std::string GroupingAdvice::chart() const {
  std::vector<const Entry*> series;
  for (const Entry& entry : entries) {
    if (!entry.sweep.empty()) series.push_back(&entry);
  }
  const auto throughput = [](const GroupingPrediction& point) { return point.tuplesPerSecond; };
  const auto latency = [](const GroupingPrediction& point) {
    return point.latency ? point.latency->percentile99.count() : 0;
  };
  const auto asTime = [](double seconds) { return figures::time(prediction::Seconds(seconds)); };

  constexpr std::size_t kNamesInALine = 4;
  const std::size_t height = 340 + 24 * ((series.size() + kNamesInALine - 1) / kNamesInALine);
  std::string svg =
      text::cat("<svg xmlns='http://www.w3.org/2000/svg' width='880' height='", height,
                "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n");
  svg += Plot(series, {"Tuples a second", 90, throughput, figures::rounded}).draw();
  svg += Plot(series, {"Latency, 99th percentile", 520, latency, asTime}).draw();
  for (std::size_t i = 0; i < series.size(); ++i) {
    const std::size_t x = 90 + 190 * (i % kNamesInALine);
    const std::size_t y = 346 + 24 * (i / kNamesInALine);
    svg += text::cat("<path d='M", x, " ", y - 4, "h36' ", strokeOfSeries(i), "/>\n");
    svg += svgText(static_cast<double>(x + 44), static_cast<double>(y), "start", series[i]->name);
  }
  return svg + "</svg>\n";
}

}  // namespace teacup::testkit
