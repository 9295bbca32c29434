package teacup.storm;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;

/** Writes a config as src/bridge/wire.hpp reads a value. */
final class Encoder {
    private enum Tag { NULL, FALSE, TRUE, LONG, DOUBLE, STRING, BYTES, LIST, MAP }

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    static byte[] encode(Object value) {
        Encoder encoder = new Encoder();
        encoder.value(value);
        return encoder.out.toByteArray();
    }

    private void value(Object value) {
        if (value == null) {
            tag(Tag.NULL);
        } else if (value instanceof Boolean flag) {
            tag(flag ? Tag.TRUE : Tag.FALSE);
        } else if (value instanceof Integer || value instanceof Long) {
            long number = ((Number) value).longValue();
            tag(Tag.LONG).count(number << 1 ^ number >> (Long.SIZE - 1));
        } else if (value instanceof Number number) {
            tag(Tag.DOUBLE).count(Double.doubleToRawLongBits(number.doubleValue()));
        } else if (value instanceof Collection<?> items) {
            tag(Tag.LIST).count(items.size());
            items.forEach(this::value);
        } else if (value instanceof Map<?, ?> entries) {
            tag(Tag.MAP).count(entries.size());
            entries.forEach((key, entry) -> text(key).value(entry));
        } else {
            tag(Tag.STRING).text(value);
        }
    }

    private Encoder tag(Tag tag) {
        out.write(tag.ordinal());
        return this;
    }

    private void count(long number) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            out.write((int) rest | 0x80);
        }
        out.write((int) rest);
    }

    private Encoder text(Object value) {
        byte[] bytes = String.valueOf(value).getBytes(StandardCharsets.UTF_8);
        count(bytes.length);
        out.writeBytes(bytes);
        return this;
    }
}
