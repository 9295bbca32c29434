package teacup.storm;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.storm.task.TopologyContext;

/** The one C++ process of this worker, which runs all its spouts and bolts. Neither outlives the other. */
final class Host {
    private static volatile Host running;

    private final Process process;
    private final Reports reports;
    private final Link control;
    private final Map<Integer, Link> links = new HashMap<>();
    private final long graceSeconds;

    private Host(TopologyContext context) throws IOException {
        Map<String, Object> conf = context.getConf();
        graceSeconds = ((Number) conf.get("supervisor.worker.shutdown.sleep.secs")).longValue();
        List<Integer> tasks = context.getThisWorkerTasks().stream().filter(task -> task > 0).sorted().toList();
        // Only this user can enter it. The worker's own folder has too long a path for a socket.
        Path folder = Files.createTempDirectory(Path.of("/tmp"), "teacup-");
        Path socket = folder.resolve("socket");
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket)).configureBlocking(false);
            ProcessBuilder builder = new ProcessBuilder("/bin/sh", "teacup/launch.sh").redirectErrorStream(true)
                .redirectInput(new File("/dev/null")).directory(new File(context.getCodeDir()));
            builder.environment().put("TEACUP_STORM_SOCKET", socket.toString());
            process = builder.start();
            reports = new Reports(process);
            // The supervisor ends the processes that are named there with their worker.
            Files.write(Path.of(context.getPIDDir(), Long.toString(process.pid())), new byte[0]);
            control = new Link(accept(server));
            post(Link.HELLO, Encoder.encode(Map.of("conf", conf, "components", context.getTaskToComponent(),
                "tasks", tasks, "worker", context.getAssignmentId() + ":" + context.getThisWorkerPort())));
            for (int task : tasks) {
                SocketChannel channel = accept(server);
                channel.configureBlocking(false);
                links.put(task, new Link(channel));
            }
        } finally {
            Files.deleteIfExists(socket);
            Files.delete(folder);
        }
    }

    /** The first call starts the process. */
    static synchronized Link connect(TopologyContext context, Endpoint endpoint) {
        boolean isFirst = running == null;
        if (isFirst) {
            try {
                running = new Host(context);
            } catch (IOException error) {
                throw new UncheckedIOException("cannot start Teacup's program", error);
            }
        }
        running.reports.add(context, endpoint);
        if (isFirst) {
            running.reports.follow(running.control);
            if (!MessageGrouping.isReachable(context)) {
                running.reports.report(0, "checkpoints and state may not reach this worker, which has neither an acker "
                    + "nor an executor of \"~letters\": rebalance to as many of those as there are workers");
            }
        }
        return running.links.get(context.getThisTaskId());
    }

    /** A message that comes before the process has started is lost, as any message may be. */
    static void deliver(byte[] message) {
        if (running != null) {
            running.post(Link.MESSAGE, message);
        }
    }

    /** Has every task clean up. */
    static void stop() {
        running.reports.expectEnd();
        running.process.toHandle().destroy();
        try {
            if (!running.process.waitFor(running.graceSeconds, TimeUnit.SECONDS)) {
                running.process.destroyForcibly();
            }
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void post(byte kind, byte[] content) {
        control.begin(kind, content.length).put(content);
        control.send();
    }

    private SocketChannel accept(ServerSocketChannel server) throws IOException {
        for (int round = 0; process.isAlive() && BatchExchanger.pause(round); ++round) {
            SocketChannel channel = server.accept();
            if (channel != null) {
                return channel;
            }
        }
        throw new IOException(reports.describeEnd());
    }
}
