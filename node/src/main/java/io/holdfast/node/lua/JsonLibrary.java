package io.holdfast.node.lua;

import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The {@code cjson} library. Each function of a module closes over that module's settings. */
final class JsonLibrary {
  private final Interpreter lua;
  private final LuaStack stack;
  private final Map<String, Integer> functions = new LinkedHashMap<>();
  private final long globalSettings;
  private boolean configured;

  JsonLibrary(Interpreter lua) {
    this.lua = lua;
    stack = lua.stack;
    JsonEncoder encoder = new JsonEncoder(lua);
    JsonDecoder decoder = new JsonDecoder(lua);
    add("encode", _ -> encoder.encode(settingsForOneArgument()));
    add("decode", _ -> decoder.decode(settingsForOneArgument()));
    add("new", _ -> newModule());
    add(
        "encode_sparse_array",
        _ ->
            configure(
                JsonSetting.CONVERT_SPARSE, JsonSetting.SPARSE_RATIO, JsonSetting.SPARSE_SAFE));
    for (JsonSetting setting :
        EnumSet.range(JsonSetting.ENCODE_MAX_DEPTH, JsonSetting.DECODE_INVALID_NUMBERS)) {
      add(setting.name().toLowerCase(Locale.ROOT), _ -> configure(setting));
    }
    pushSettings();
    globalSettings = lua.anchor();
  }

  void define() {
    fillModule(globalSettings);
  }

  /** A setting lasts for one script. */
  void forgetSettings() {
    if (configured) {
      configured = false;
      JsonSetting.resetAll(globalSettings);
    }
  }

  private void add(String name, Interpreter.Function function) {
    functions.put(name, lua.register(function));
  }

  private void pushSettings() {
    stack.pushTable(JsonSetting.ALL.size(), 0);
    JsonSetting.resetAll(stack.pointer(-1));
  }

  private int newModule() {
    pushSettings();
    stack.pushTable(0, 0);
    fillModule(stack.pointer(-2));
    return 1;
  }

  private void fillModule(long settings) {
    functions.forEach(
        (name, function) -> {
          stack.push(Values.TABLE, settings);
          lua.pushFunction(function, 1);
          stack.setField(name);
        });
    stack.push(Values.POINTER, 0);
    stack.setField("null");
    stack.setField("_NAME", "cjson");
    stack.setField("_VERSION", "2.1.0");
  }

  private long settingsForOneArgument() {
    Arguments.require(stack.top() == 1, 1, "expected 1 argument");
    return Values.pointer(lua.upvalue(1));
  }

  private int configure(JsonSetting... settings) {
    configured = true;
    int count = settings.length;
    Arguments.require(stack.top() <= count, count + 1, "found too many arguments");
    stack.setTop(count);
    for (int i = 0; i < count; i++) {
      settings[i].configure(Values.pointer(lua.upvalue(1)), stack, i + 1);
    }
    return count;
  }
}
