# Stands in for a desktop on a private session bus, and prints each notification that it is sent as a line of JSON.
import json

from gi.repository import Gio, GLib

NAME = "org.freedesktop.Notifications"
METHODS = {
    "Notify": ("s u s s s as a{sv} i", "u", (1,)),
    "GetServerInformation": ("", "s s s s", ("stand-in", "tests", "1", "1.2")),
    "GetCapabilities": ("", "as", (["body", "body-markup"],)),
}


def arguments(types, direction):
    return "".join(f'<arg type="{each}" direction="{direction}"/>' for each in types.split())


def answer(bus, sender, path, interface, method, values, call):
    if method == "Notify":
        print(json.dumps({"title": values[3], "body": values[4]}), flush=True)
    _, types, result = METHODS[method]
    call.return_value(GLib.Variant(f"({types.replace(' ', '')})", result))


methods = "".join(
    f'<method name="{name}">{arguments(taken, "in")}{arguments(given, "out")}</method>'
    for name, (taken, given, _) in METHODS.items()
)
node = Gio.DBusNodeInfo.new_for_xml(f'<node><interface name="{NAME}">{methods}</interface></node>')
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object("/org/freedesktop/Notifications", node.interfaces[0], answer)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: print("ready", flush=True))
GLib.MainLoop().run()
