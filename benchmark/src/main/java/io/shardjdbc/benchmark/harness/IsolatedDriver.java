package io.shardjdbc.benchmark.harness;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;

/** A JDBC driver in a class loader of its own, which shares nothing with the benchmark but the JDK. */
public final class IsolatedDriver {
    private final ClassLoader loader;
    private final Driver driver;

    public IsolatedDriver(String classPath, String driverClass) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String jar : classPath.split(File.pathSeparator, -1)) {
            jars.add(Path.of(jar).toUri().toURL());
        }
        loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        driver = inLoader(() ->
                load(driverClass).asSubclass(Driver.class).getConstructor().newInstance());
    }

    /** Initializes this loader's copy of a class. That of a JDBC driver then registers itself. */
    public Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, true, loader);
    }

    public Connection connect(String url) throws Exception {
        return inLoader(() -> driver.connect(url, new Properties()));
    }

    /** For code that finds its own parts through the thread's class loader. */
    public <T> T inLoader(Callable<T> work) throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return work.call();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
