package io.shardjdbc.internal.rows;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Reaches the subclasses that the build generates, so that a JDBC wrapper writes only the methods that differ.
 *
 * <p>An abstract class opts in with a nested interface named {@code Forwarder}, whose one method has the parameters of
 * the class's constructor. Every interface method that the class leaves out, default methods too, then does the first
 * of these that applies:
 *
 * <ol>
 *   <li>with a column label, if the class implements {@code findColumn}: calls its twin that takes an index;
 *   <li>if a method of the class {@link Receives} it: goes there;
 *   <li>with an {@code int} first, if the class has {@code delegate(int)}: calls the same method on that;
 *   <li>calls the same method on {@code delegate()}.
 * </ol>
 */
public final class Forwarders {
    private Forwarders() {}

    /**
     * Takes the place of {@code delegate} for some methods, and is passed their first argument if it has a parameter for
     * that. A method that also has a {@link Class} parameter is passed the return type, and gives the answer itself.
     * So does one whose only parameter is an {@link Invocation}; it gets the calls that no other receives.
     */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Receives {
        /** The methods' names, as regular expressions. */
        String[] value();
    }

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
