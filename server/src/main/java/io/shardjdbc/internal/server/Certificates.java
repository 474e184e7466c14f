package io.shardjdbc.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** The server's side of TLS. */
final class Certificates {
    private static final String STORE_PASSWORD = "temporary";

    private static @Nullable SslContext selfSigned;

    private Certificates() {}

    static SslContext of(ServerOptions options) throws IOException {
        try {
            return options.certificate() == null || options.key() == null
                    ? selfSigned()
                    : SslContextBuilder.forServer(
                                    options.certificate().toFile(),
                                    options.key().toFile())
                            .build();
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException("Cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /** As MySQL's own, it keeps out eavesdroppers and proves nothing. Java makes certificates only through keytool. */
    private static synchronized SslContext selfSigned() throws IOException, GeneralSecurityException {
        if (selfSigned != null) {
            return selfSigned;
        }
        // Only this user can enter the folder.
        Path folder = Files.createTempDirectory("shard-tls");
        Path store = folder.resolve("key.p12");
        try {
            Process keytool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-J-XX:TieredStopAtLevel=1",
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-dname",
                            "CN=shard-server",
                            "-validity",
                            "3650",
                            "-keystore",
                            store.toString(),
                            "-storepass",
                            STORE_PASSWORD)
                    .redirectErrorStream(true)
                    .start();
            String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            if (keytool.onExit().join().exitValue() != 0) {
                throw new GeneralSecurityException(output.strip() + ". Give --tls-cert and --tls-key.");
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray()), STORE_PASSWORD.toCharArray());
            selfSigned = SslContextBuilder.forServer(keys).build();
            return selfSigned;
        } finally {
            Files.deleteIfExists(store);
            Files.delete(folder);
        }
    }
}
