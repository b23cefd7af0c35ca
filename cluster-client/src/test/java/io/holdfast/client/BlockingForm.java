package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Writes the blocking twin of an interface of asynchronous commands, as the compiler parses it. */
final class BlockingForm {
  private static final Map<String, String> PRIMITIVES =
      Map.of("Long", "long", "Double", "double", "Boolean", "boolean", "@Nullable Void", "void");

  private final String source;
  private final CompilationUnitTree unit;
  private final Trees trees;
  private final ClassTree type;

  BlockingForm(Path async) throws IOException {
    source = Files.readString(async);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, List.of("-proc:none"), null, files.getJavaFileObjects(async));
      unit = task.parse().iterator().next();
      trees = Trees.instance(task);
    }
    type = (ClassTree) unit.getTypeDecls().get(0);
  }

  String name() {
    return blocking(type.getSimpleName().toString());
  }

  /** Returns the package and imports, of which the formatter drops those that are not needed. */
  String preamble() {
    return "// Generated from %s.java by BlockingFormsTest. Do not edit.\npackage %s;\n\n%s\n\n"
        .formatted(
            type.getSimpleName(), unit.getPackageName(), join(unit.getImports(), this::text, "\n"));
  }

  String declaration() {
    return "%spublic interface %s<V> extends %s {\n%s}\n"
        .formatted(
            javadoc(type),
            name(),
            join(type.getImplementsClause(), parent -> blocking(text(parent)), ", "),
            join(type.getMembers(), member -> forward((MethodTree) member), "\n"));
  }

  private String forward(MethodTree method) {
    String boxed = text(((ParameterizedTypeTree) method.getReturnType()).getTypeArguments().get(0));
    String result = PRIMITIVES.getOrDefault(boxed, boxed);
    String generics = join(method.getTypeParameters(), this::text, ", ");
    return "%s%s default %s %s %s(%s) { %s new Immediate<>(this).%s(%s).join(); }\n"
        .formatted(
            javadoc(method),
            join(method.getModifiers().getAnnotations(), this::text, " "),
            generics.isEmpty() ? "" : "<" + generics + ">",
            result,
            method.getName(),
            join(method.getParameters(), this::text, ", "),
            result.equals("void") ? "" : "return",
            method.getName(),
            join(method.getParameters(), parameter -> parameter.getName().toString(), ", "));
  }

  private String javadoc(Tree tree) {
    String comment = trees.getDocComment(trees.getPath(unit, tree));
    return "/**\n" + comment.lines().map(line -> " * " + line + "\n").collect(joining()) + " */\n";
  }

  private String text(Tree tree) {
    return source.substring(
        (int) trees.getSourcePositions().getStartPosition(unit, tree),
        (int) trees.getSourcePositions().getEndPosition(unit, tree));
  }

  private static String blocking(String asyncName) {
    return asyncName.substring("Async".length());
  }

  private static <T> String join(List<T> trees, Function<T, String> text, String separator) {
    return trees.stream().map(text).collect(joining(separator));
  }
}
