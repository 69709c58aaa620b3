/* gst-gpubridge-doctor: says what works on this machine, and how to fix what does not. */
#include "config.h"

#include "devices.h"
#include "report.h"
#include "trials.h"

#include <gst/gst.h>
#include <locale.h>

#define RESCAN "then delete GStreamer's registry (~/.cache/gstreamer-1.0)."
#define FIND_PLUGINS "Point GST_PLUGIN_PATH at the folder of gst-gpubridge's plugins, " RESCAN

static gboolean
exists (const gchar *element)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (element);

  return factory != NULL;
}

/* Reports @element with its @remedy if it is missing, and else adds it to @found. */
static gboolean
look_for (const gchar *element, Verdict if_missing, const gchar *remedy, GString *found)
{
  if (!exists (element)) {
    report (if_missing, "No %s. %s", element, remedy);
    return FALSE;
  }
  g_string_append_printf (found, "%s%s", found->len ? ", " : "", element);
  return TRUE;
}

static void
examine_nvcodec (GString *found)
{
  if (!look_for ("cudaupload", VERDICT_PROBLEM,
          "Install GStreamer's nvcodec plugin (gstreamer1.0-plugins-bad) and the driver's "
          "libnvcuvid; in a container, add \"video\" to NVIDIA_DRIVER_CAPABILITIES; " RESCAN,
          found))
    return;
  look_for (
      "nvh264dec", VERDICT_NOTE, "Decode on the CPU, and follow that with cudaupload.", found);
  look_for (exists ("nvcudah264enc") ? "nvcudah264enc" : "nvh264enc", VERDICT_NOTE,
      "Some GPUs, such as the A100 and H100, have no encoder. Otherwise install the driver's "
      "libnvidia-encode, " RESCAN,
      found);
  look_for ("cudaconvert", VERDICT_NOTE,
      "It needs NVRTC 12 (libnvrtc.so). vulkancompute and vulkanplacebo convert without it.",
      found);
}

static void
examine_elements (const Devices *devices)
{
  g_autoptr (GString) found = g_string_new (NULL);

  report_section ("Elements");
  look_for ("appsrc", VERDICT_PROBLEM,
      "The trials need it: install GStreamer's base plugins (gstreamer1.0-plugins-base).", found);
  g_string_truncate (found, 0);
  if (look_for ("vulkancompute", VERDICT_PROBLEM, FIND_PLUGINS, found)) {
    look_for ("arrayparse", VERDICT_PROBLEM, FIND_PLUGINS, found);
    look_for ("cudatovulkan", devices->cuda->len > 0 ? VERDICT_PROBLEM : VERDICT_NOTE,
        "Install cuda.h and build with -Dcuda=enabled.", found);
    look_for ("vulkanplacebo", VERDICT_NOTE,
        "For mpv shaders, install libplacebo and build with -Dplacebo=enabled.", found);
    look_for ("gpudecompress", VERDICT_NOTE,
        "Install ISA-L, libarchive, libdeflate, liblz4, libzstd and zlib, and build with "
        "-Ddecompress=enabled.",
        found);
  }
#ifndef HAVE_WGSL
  report (VERDICT_NOTE, "No WGSL. Install Rust and build with -Dwgsl=enabled.");
#endif
  if (devices->cuda->len > 0)
    examine_nvcodec (found);
  if (found->len > 0)
    report (VERDICT_OK, "%s", found->str);
}

/* What cannot be tried has been reported above. */
static void
run_trials (const Devices *devices)
{
  if (devices->vulkan->len == 0 || !exists ("vulkancompute") || !exists ("appsrc"))
    return;

  report_section ("Trials");
  trials_frames ("A GLSL shader on system memory", "vulkancompute builtin=invert", TRUE);
  for (guint i = 0; exists ("cudaupload") && exists ("cudatovulkan") && i < devices->cuda->len; i++)
    trials_round_trip (g_array_index (devices->cuda, gint, i));
  if (exists ("arrayparse")) {
    trials_arrays ();
#ifdef HAVE_WGSL
    trials_wgsl ();
#endif
  }
  if (exists ("vulkanplacebo"))
    trials_frames ("libplacebo", "vulkanplacebo options=dither=no", FALSE);
  if (exists ("gpudecompress")) {
    trials_decompress (FALSE);
    if (devices->cuda->len > 0)
      trials_decompress (TRUE);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_CTYPE, "");
  g_option_context_set_summary (options,
      "Lists the Vulkan and CUDA devices and the optional parts, tries them, and says how to fix\n"
      "what is missing. The exit status is 1 if there is a problem.");
  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, &argc, &argv, &error) || argc > 1) {
    g_printerr ("%s. See --help.\n", error ? error->message : "There are no arguments to give");
    return 2;
  }

  g_autofree gchar *gstreamer = gst_version_string ();
  g_auto (Devices) devices = { 0 };
  g_print ("%s %s on %s\n", PACKAGE, VERSION, gstreamer);
  devices_examine (&devices);
  examine_elements (&devices);
  run_trials (&devices);
  return report_finish ();
}
