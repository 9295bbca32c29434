package teacup.storm;

import com.codahale.metrics.Counter;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.storm.task.TopologyContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives Storm what the host prints, logs, measures and dies of. */
final class Reports {
    private static final Logger LOG = LoggerFactory.getLogger("teacup");
    private static final Pattern LAST_WORDS = Pattern.compile("teacup: .*? \\(task (\\d+)\\) of topology .*");
    private static final int KEPT_LINES = 10;
    private static final int SIGNALLED = 128;

    private record Task(TopologyContext context, Endpoint endpoint, Map<String, Counter> counters,
                        Map<String, Double> gauges) { }

    /** Its stack would be that of this class, which says nothing. */
    private static final class TaskError extends RuntimeException {
        private static final long serialVersionUID = 1;

        TaskError(String message) {
            super(message, null, false, false);
        }

        @Override
        public String toString() {
            return getMessage();
        }
    }

    private final Process process;
    private final Thread printer;
    private final Deque<String> printed = new ArrayDeque<>();
    private final Map<Integer, Task> tasks = new ConcurrentHashMap<>();
    private volatile boolean endIsExplained;
    private volatile boolean endIsExpected;

    Reports(Process process) {
        this.process = process;
        printer = daemon("teacup-prints", this::logPrints);
    }

    void add(TopologyContext context, Endpoint endpoint) {
        tasks.put(context.getThisTaskId(), new Task(context, endpoint, new HashMap<>(), new ConcurrentHashMap<>()));
    }

    void expectEnd() {
        endIsExpected = true;
    }

    /** When the host has gone, the worker ends too, and its supervisor starts both again. */
    void follow(Link control) {
        daemon("teacup-reports", () -> {
            try {
                while (control.isOpen()) {
                    control.receive(this::handle);
                }
                reportEnd();
            } finally {
                if (!endIsExpected) {
                    System.exit(1);
                }
            }
        });
    }

    String describeEnd() {
        try {
            process.waitFor(1, TimeUnit.SECONDS);
            printer.join(TimeUnit.SECONDS.toMillis(1));
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
        int status = process.isAlive() ? 0 : process.exitValue();
        String how = status > SIGNALLED ? "by signal " + (status - SIGNALLED) : "with status " + status;
        synchronized (printed) {
            return "Teacup's program has ended " + how + "\n" + String.join("\n", printed);
        }
    }

    private void reportEnd() {
        String end = describeEnd();
        if (endIsExplained || !process.isAlive() && process.exitValue() == 0) {
            return;
        }
        Matcher words = LAST_WORDS.matcher(end);
        if (words.find()) {
            report(Integer.parseInt(words.group(1)), words.group());
        } else if (!endIsExpected) {
            report(0, end);
        }
    }

    private void handle(byte kind, ByteBuffer content) {
        int task = content.getInt();
        if (kind == Link.LOG) {
            log(content.get(), Link.text(content));
        } else if (kind == Link.METRIC) {
            measure(tasks.get(task), content.get() != 0, content.getDouble(), Link.text(content));
        } else {
            if (kind == Link.FATAL) {
                endIsExplained = true;
            }
            report(task, Link.text(content));
        }
    }

    /** Storm takes errors only from tasks, so an error that belongs to none is reported by any of them. */
    void report(int task, String message) {
        tasks.getOrDefault(task, tasks.values().iterator().next()).endpoint().reportError(new TaskError(message));
    }

    private static void measure(Task task, boolean isCounter, double value, String name) {
        if (isCounter) {
            Counter counter = task.counters().computeIfAbsent(name, task.context()::registerCounter);
            counter.inc((long) value - counter.getCount());
            return;
        }
        Double previous = task.gauges().put(name, value);
        if (previous == null) {
            task.context().registerGauge(name, () -> task.gauges().get(name));
        }
    }

    private static void log(int level, String message) {
        switch (level) {
            case 0 -> LOG.debug(message);
            case 1 -> LOG.info(message);
            case 2 -> LOG.warn(message);
            default -> LOG.error(message);
        }
    }

    private void logPrints() {
        try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                LOG.info(line);
                synchronized (printed) {
                    printed.addLast(line);
                    if (printed.size() > KEPT_LINES) {
                        printed.removeFirst();
                    }
                }
            }
        } catch (IOException error) {
            LOG.warn("what Teacup's program prints is lost from here on: " + error);
        }
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
