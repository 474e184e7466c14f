package io.shardjdbc.testkit;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Shared servers in containers, where Docker answers on this machine. Testcontainers removes them afterwards. */
final class Containers {
    private static final List<Path> DOCKER_SOCKETS = List.of(
            Path.of("/var/run/docker.sock"), Path.of(System.getProperty("user.home"), ".docker/run/docker.sock"));

    static final boolean AVAILABLE = !"local".equals(System.getenv("SHARD_TEST_SERVERS"))
            && (System.getenv("DOCKER_HOST") != null || DOCKER_SOCKETS.stream().anyMatch(Files::exists))
            && DockerClientFactory.instance().isDockerAvailable()
            && List.of("localhost", Ports.HOST)
                    .contains(DockerClientFactory.instance().dockerHostIpAddress());

    private Containers() {}

    /** Starts a container and returns the loopback port that leads to its {@code port}. */
    static int start(String image, int port, Map<String, String> environment, List<String> arguments) {
        GenericContainer<?> container = new GenericContainer<>(image);
        container.withExposedPorts(port);
        // Docker would publish the port on every interface, and the accounts' passwords are no secret.
        container.withCreateContainerCmdModifier(command -> requireNonNull(command.getHostConfig())
                .withPortBindings(new PortBinding(Binding.bindIp(Ports.HOST), ExposedPort.tcp(port))));
        container.withEnv(environment);
        container.withCommand(arguments.toArray(String[]::new));
        container.start();
        return container.getMappedPort(port);
    }
}
