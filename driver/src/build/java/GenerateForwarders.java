import static net.bytebuddy.matcher.ElementMatchers.definedMethod;
import static net.bytebuddy.matcher.ElementMatchers.is;
import static net.bytebuddy.matcher.ElementMatchers.isAbstract;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.description.annotation.AnnotationList;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.method.MethodDescription.ForLoadedMethod;
import net.bytebuddy.description.modifier.TypeManifestation;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import net.bytebuddy.implementation.bytecode.constant.MethodConstant;

/**
 * Completes every abstract class that has a nested {@code Forwarder} interface, by the rules given in {@code
 * io.shardjdbc.internal.rows.Forwarders}. The build runs it on the folder of compiled classes, so applications need no ByteBuddy.
 */
public final class GenerateForwarders {
    private static final String MARKER = "$Forwarder.class";
    private static final ByteBuddy BYTE_BUDDY = new ByteBuddy(ClassFileVersion.JAVA_V17);

    private GenerateForwarders() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Path classes = Path.of(arguments[0]);
        URL[] classPath = {classes.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classPath, ByteBuddy.class.getClassLoader());
                Stream<Path> files = Files.walk(classes)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(MARKER)).toList()) {
                String name = classes.relativize(file).toString().replace(File.separatorChar, '.');
                generate(Class.forName(name.substring(0, name.lastIndexOf('.')), false, loader), classes.toFile());
            }
        }
    }

    private static void generate(Class<?> forwarder, File classes) throws IOException, NoSuchMethodException {
        DynamicType subclass = complete(forwarder.getEnclosingClass());
        subclass.saveIn(classes);
        MethodDescription constructor = subclass.getTypeDescription()
                .getDeclaredMethods()
                .filter(MethodDescription::isConstructor)
                .getOnly();
        BYTE_BUDDY
                .subclass(forwarder)
                .name(forwarder.getName() + "Factory")
                .modifiers(Visibility.PUBLIC, TypeManifestation.FINAL)
                .method(isAbstract())
                .intercept(MethodCall.construct(constructor).withAllArguments())
                .make()
                .saveIn(classes);
    }

    private static DynamicType complete(Class<?> base) throws NoSuchMethodException {
        DynamicType.Builder<?> subclass = BYTE_BUDDY
                .subclass(base)
                .name(base.getName() + "$Generated")
                .modifiers(Visibility.PUBLIC, TypeManifestation.FINAL);
        for (Method method : base.getMethods()) {
            if (method.getDeclaringClass().isInterface() && !Modifier.isStatic(method.getModifiers())) {
                subclass = subclass.method(definedMethod(is(method))).intercept(body(base, method));
            }
        }
        return subclass.make();
    }

    private static Implementation body(Class<?> base, Method method) throws NoSuchMethodException {
        Class<?>[] parameters = method.getParameterTypes();
        Class<?> first = parameters.length == 0 ? void.class : parameters[0];
        Optional<Method> findColumn = implemented(base, "findColumn", String.class);
        if (first == String.class && findColumn.isPresent()) {
            parameters[0] = int.class;
            return MethodCall.invoke(base.getMethod(method.getName(), parameters))
                    .withMethodCall(MethodCall.invoke(findColumn.get()).withArgument(0))
                    .withArgument(IntStream.range(1, parameters.length).toArray());
        }
        Method receiver = declared(base)
                .filter(candidate -> receivedNames(candidate).anyMatch(method.getName()::matches))
                .filter(candidate -> candidate.getParameterCount() == 0
                        || candidate.getParameterTypes()[0] == first
                        || takesInvocation(candidate))
                .min(Comparator.comparing(GenerateForwarders::takesInvocation))
                .or(() -> implemented(base, "delegate", first))
                .or(() -> implemented(base, "delegate"))
                .orElseThrow(() -> new NoSuchMethodException(base.getName() + ".delegate() for " + method));
        MethodCall call = MethodCall.invoke(receiver);
        if (takesInvocation(receiver)) {
            MethodCall invocation = MethodCall.construct(
                            receiver.getParameterTypes()[0].getConstructors()[0])
                    .with(MethodConstant.of(new ForLoadedMethod(method)).cached(), Method.class)
                    .withArgumentArray();
            return call.withMethodCall(invocation).withAssigner(Assigner.DEFAULT, Assigner.Typing.DYNAMIC);
        } else if (receiver.getParameterCount() > 0) {
            call = call.withArgument(0);
        }
        return List.of(receiver.getParameterTypes()).contains(Class.class)
                ? call.with(method.getReturnType()).withAssigner(Assigner.DEFAULT, Assigner.Typing.DYNAMIC)
                : MethodCall.invokeSelf().onMethodCall(call).withAllArguments();
    }

    private static boolean takesInvocation(Method receiver) {
        return Stream.of(receiver.getParameterTypes())
                .anyMatch(type -> type.getSimpleName().equals("Invocation"));
    }

    /** Finds {@code Forwarders.Receives} by name, so that this program compiles without the driver's classes. */
    private static Stream<String> receivedNames(Method method) {
        return new AnnotationList.ForLoadedAnnotations(method.getAnnotations())
                .stream()
                        .filter(annotation ->
                                annotation.getAnnotationType().getSimpleName().equals("Receives"))
                        .flatMap(annotation ->
                                Stream.of(annotation.getValue("value").resolve(String[].class)));
    }

    private static Optional<Method> implemented(Class<?> base, String name, Class<?>... parameters) {
        return declared(base)
                .filter(method ->
                        method.getName().equals(name) && Arrays.equals(method.getParameterTypes(), parameters))
                .findFirst();
    }

    private static Stream<Method> declared(Class<?> base) {
        return Stream.<Class<?>>iterate(base, type -> type != null, Class::getSuperclass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> !method.isBridge());
    }
}
