package dev.postern.node;

import static org.graalvm.nativeimage.hosted.RuntimeClassInitialization.initializeAtRunTime;

import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.graalvm.nativeimage.Platform;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeJNIAccess;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;

/**
 * Tells {@code native-image} about the C libraries that the node loads: the file to carry, the
 * classes that must wait for it, and what it looks up through JNI. It runs only in the build.
 */
public final class NativeLibraries implements Feature {
  private Set<ClassPath.ResourceInfo> contents = Set.of();

  @Override
  public void afterRegistration(AfterRegistrationAccess access) {
    contents = contentsOf(access.getApplicationClassPath());
    // Quarkus would set our constants up in the build, with that machine's groups and randomness.
    // What it generates has '_' or "$$" in its name.
    classNames("dev.postern.node.[a-z.]+[A-Z][A-Za-z0-9]*(\\$\\w+)*")
        .forEach(name -> initializeAtRunTime(name));
    initializeAtRunTime(
        "com.sun.jna",
        "com.github.luben.zstd",
        "io.netty.handler.codec.compression.Zstd",
        "io.netty.internal.tcnative",
        "io.netty.handler.ssl.OpenSsl",
        "io.netty.handler.ssl.OpenSslAsyncPrivateKeyMethod",
        "io.netty.handler.ssl.OpenSslPrivateKeyMethod",
        "io.netty.handler.ssl.OpenSslSessionCache",
        "io.netty.handler.ssl.OpenSslSessionCache$NativeSslSession",
        "io.netty.handler.ssl.OpenSslX509TrustManagerWrapper");
  }

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    try {
      carryLibraries();
      boringSsl(access);
      jna(access);
      openToJni(access, "com.github.luben.zstd.Zstd(DecompressCtx|InputStreamNoFinalizer)");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("a library lacks what JNI looks up", e);
    }
  }

  private void carryLibraries() {
    String cpu = Platform.includedIn(Platform.AARCH64.class) ? "aarch_?64" : "(x86[-_]|amd)64";
    contents.stream()
        .map(ClassPath.ResourceInfo::getResourceName)
        .filter(name -> name.matches(".*linux[-_/]" + cpu + ".*\\.so"))
        .forEach(
            name -> RuntimeResourceAccess.addResource(NativeLibraries.class.getModule(), name));
  }

  private void boringSsl(FeatureAccess access) throws ReflectiveOperationException {
    openToJni(access, "io.netty.internal.tcnative.*");
    openToJni(access, "io.netty.handler.ssl.ReferenceCountedOpenSsl\\w*Context\\$.*");
    openToJni(access, "io.netty.handler.ssl.OpenSsl(Client)?SessionCache");
    RuntimeJNIAccess.register(byte[].class);
    RuntimeJNIAccess.register(String.class.getMethod("getBytes"));
    for (Class<?> thrown :
        List.of(
            Exception.class,
            NullPointerException.class,
            IllegalArgumentException.class,
            OutOfMemoryError.class)) {
      RuntimeJNIAccess.register(thrown);
      RuntimeJNIAccess.register(thrown.getConstructors());
    }
  }

  private void jna(FeatureAccess access) throws ReflectiveOperationException {
    openToJni(
        access,
        "com.sun.jna.(Callback|CallbackReference(\\$AttachOptions)?|FromNativeConverter|IntegerType"
            + "|JNIEnv|LastErrorException|Native(\\$ffi_callback)?|NativeMapped|Pointer(Type)?"
            + "|Structure(\\$ByValue|\\$FFIType\\$FFITypes)?|WString)");
    for (String box :
        "Void Boolean Byte Character Short Integer Long Float Double".split(" ", -1)) {
      Class<?> type = Class.forName("java.lang." + box);
      RuntimeJNIAccess.register(type);
      RuntimeJNIAccess.register(type.getConstructors());
      RuntimeJNIAccess.register(type.getField("TYPE"));
      if (type != Void.class) {
        RuntimeJNIAccess.register(type.getDeclaredField("value"));
      }
    }
    RuntimeJNIAccess.register(String.class.getConstructors());
    openToJni(String.class, "getBytes", "toCharArray");
    openToJni(Class.class, "getComponentType");
    openToJni(Object.class, "toString");
    openToJni(System.class, "getProperty");
    openToJni(Method.class, "getParameterTypes", "getReturnType");
    openToJni(Buffer.class, "position");
    for (String element : "Byte Char Short Int Long Float Double".split(" ", -1)) {
      openToJni(Class.forName("java.nio." + element + "Buffer"), "array", "arrayOffset");
    }

    Class<?> libc = access.findClassByName("dev.postern.node.sandbox.linux.Libc");
    RuntimeReflection.registerAllDeclaredMethods(libc);
    RuntimeReflection.register(libc.getDeclaredMethods());
    RuntimeJNIAccess.register(libc);
    RuntimeJNIAccess.register(libc.getDeclaredMethods());
    for (Class<?> type :
        matching(access, "com.sun.jna.(NativeLong|Structure\\$FFIType(\\$size_t)?)")) {
      RuntimeReflection.register(type);
      RuntimeReflection.register(type.getDeclaredConstructors());
      RuntimeReflection.registerAllDeclaredFields(type);
      RuntimeReflection.register(type.getDeclaredFields());
    }
  }

  private void openToJni(FeatureAccess access, String names) {
    for (Class<?> type : matching(access, names)) {
      RuntimeJNIAccess.register(type);
      RuntimeJNIAccess.register(type.getDeclaredConstructors());
      RuntimeJNIAccess.register(type.getDeclaredMethods());
      RuntimeJNIAccess.register(type.getDeclaredFields());
    }
  }

  private static void openToJni(Class<?> type, String... methods) {
    RuntimeJNIAccess.register(type);
    Stream.of(type.getDeclaredMethods())
        .filter(method -> List.of(methods).contains(method.getName()))
        .forEach(RuntimeJNIAccess::register);
  }

  private List<Class<?>> matching(FeatureAccess access, String names) {
    return classNames(names).<Class<?>>map(access::findClassByName).toList();
  }

  private Stream<String> classNames(String pattern) {
    return contents.stream()
        .filter(ClassPath.ClassInfo.class::isInstance)
        .map(info -> ((ClassPath.ClassInfo) info).getName())
        .filter(Pattern.compile(pattern).asMatchPredicate());
  }

  private static Set<ClassPath.ResourceInfo> contentsOf(List<Path> classPath) {
    try {
      List<URL> jars = new ArrayList<>();
      for (Path jar : classPath) {
        jars.add(jar.toUri().toURL());
      }
      try (var loader = new URLClassLoader(jars.toArray(URL[]::new), null)) {
        return ClassPath.from(loader).getResources();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
