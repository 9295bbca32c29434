import java.io.IOException;
import java.net.InetAddress;
import org.apache.storm.security.auth.tls.ReloadableTsslTransportFactory;
import org.apache.storm.security.auth.tls.TlsTransportPlugin;
import org.apache.storm.thrift.TProcessor;
import org.apache.storm.thrift.server.TServer;
import org.apache.storm.thrift.server.TThreadPoolServer;
import org.apache.storm.thrift.transport.TServerSocket;

/**
 * TLS for the Nimbus of scripts/storm-cluster: Storm's own socket and stores, on loopback. Storm 2.8.3's plugin fails
 * every call on Java 17, where it asks for the client's name by a method that is gone. This one asks for no name.
 */
public final class TestTlsPlugin extends TlsTransportPlugin {
  @Override
  public TServer getServer(TProcessor processor) throws IOException {
    try {
      TServerSocket socket =
          ReloadableTsslTransportFactory.getServerSocket(getPort(), 0, InetAddress.getLoopbackAddress(), type, conf);
      return new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(processor));
    } catch (Exception failure) {
      throw new IOException(failure);
    }
  }

  @Override
  public int getPort() {
    return type.getPort(conf);
  }
}
