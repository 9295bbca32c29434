"""The splitter of word count, as a pystorm bolt."""

from pystorm import Bolt, Tuple


class Split(Bolt):  # type: ignore[misc]  # pystorm has no annotations
    def process(self, tup: Tuple) -> None:
        for word in tup.values[0].split():
            self.emit([word])


if __name__ == "__main__":
    Split().run()
