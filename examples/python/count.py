"""The counter of word count, as a pystorm bolt."""

from collections import Counter

from pystorm import Bolt, Tuple


class Count(Bolt):  # type: ignore[misc]  # pystorm has no annotations
    def initialize(self, conf: object, context: object) -> None:
        self.counts: Counter[str] = Counter()

    def process(self, tup: Tuple) -> None:
        word = tup.values[0]
        self.counts[word] += 1
        self.emit([word, self.counts[word]])


if __name__ == "__main__":
    Count().run()
