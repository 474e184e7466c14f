package io.shardjdbc.internal.rows;

/**
 * Reaches the subclasses that the build generates, so that a JDBC wrapper writes only the methods that differ.
 *
 * <p>An abstract class opts in with a nested interface named {@code Forwarder}, whose one method has the parameters of
 * the class's constructor. Every interface method that the class leaves out, default methods too, then does the first
 * of these that applies:
 *
 * <ol>
 *   <li>with a column label, if the class implements {@code findColumn}: calls its twin that takes an index;
 *   <li>with an {@code int} first, if the class has {@code delegate(int)}: calls the same method on that;
 *   <li>calls the same method on {@code delegate()}.
 * </ol>
 */
public final class Forwarders {
    private Forwarders() {}

    /** The generated implementation of a {@code Forwarder} interface. Keep it in a static field. */
    public static <F> F load(Class<F> forwarder) {
        try {
            return Class.forName(forwarder.getName() + "Factory", true, forwarder.getClassLoader())
                    .asSubclass(forwarder)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(
                    "The build did not generate " + forwarder.getName() + "; run mvn process-classes", e);
        }
    }
}
