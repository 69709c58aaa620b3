/* What the base classes for one input (transform.h) and for several (aggregator.h) share: the
 * common properties, the devices and the way out. They give the work to the subclass's processor.
 */
#pragma once

#include "devicefinder.h"
#include "download.h"
#include "neighbours.h"
#include "tags.h"

#include <gst/gpubridge/internal/format/part.h>

typedef struct _GstGpuBase GstGpuBase;

/* Properties that an element may choose to have, besides `stats`. */
typedef enum {
  GST_GPU_PROPERTY_MAX_IN_FLIGHT = 1 << 0,
  GST_GPU_PROPERTY_CUDA_DEVICE_ID = 1 << 1,
  GST_GPU_PROPERTY_DEVICE = 1 << 2,
  GST_GPU_PROPERTY_MAX_DELAY = 1 << 3,
} GstGpuBaseProperties;

typedef enum {
  GST_GPU_PROCESS_FAILED,
  GST_GPU_PROCESS_DONE,
  /* The output needs other caps or tags: negotiate, and call again with the same buffers. */
  GST_GPU_PROCESS_NEGOTIATE,
  /* The input has been taken in, and nothing leaves yet. */
  GST_GPU_PROCESS_KEPT,
} GstGpuProcessResult;

#define GST_GPU_AT(location) (1U << GST_GPU_LOCATION_##location)
#define GST_GPU_ANYWHERE (GST_GPU_AT (VULKAN) | GST_GPU_AT (CUDA) | GST_GPU_AT (CPU))

/* What one kind of element does. Every function is optional. Properties and queries may come from
 * any thread; the rest belongs to the streaming thread. */
typedef struct {
  /* For the pad templates: GST_GPU_AT() flags, and whether arrays pass besides video. */
  guint sink_locations;
  guint src_locations;
  gboolean takes_arrays;
  /* Bayer mosaics come in too, from system memory. */
  gboolean takes_mosaics;
  /* Whether @process follows loan.h, and keeps no input, so that it can read others' images. */
  gboolean borrows_frames;
  /* The video in system memory that it takes and gives. Without it, that is every pixel format. */
  GstCaps *(*video_caps) (void);
  GstGpuBaseProperties properties;

  /* The result is the first argument of the others. Without @create, that is the element. */
  gpointer (*create) (GstGpuBase *base);
  GDestroyNotify destroy;
  /* For the element's own properties, whose ids are below 1000. */
  void (*set_property) (gpointer self, guint id, const GValue *value);
  void (*get_property) (gpointer self, guint id, GValue *value);
  /* FALSE leaves @query to the base class. */
  gboolean (*query) (gpointer self, GstPad *pad, GstQuery *query);

  gboolean (*start) (gpointer self, GError **error);
  void (*stop) (gpointer self);
  void (*flush) (gpointer self);

  /* The caps that the output must have for @inputs. It makes nothing on the GPU. */
  GstCaps *(*fixate) (gpointer self, GstCaps *const *inputs, guint n_inputs, GError **error);
  /* Prepares for new caps. Nothing is in flight downstream of the processor. */
  gboolean (*configure) (
      gpointer self, GstCaps *const *inputs, guint n_inputs, GstCaps *output, GError **error);
  /* What it will do to frames whose tag is @tag. If that changes, @process must set the base's
   * tags.applied, and negotiate while the tags are stale. */
  GstGpuOrientation (*get_orientation) (gpointer self, GstGpuOrientation tag);
  /* Whether later results would be the same if a buffer were left out, once configured. With this
   * function, a transform has QoS on, and drops late video while it is TRUE. */
  gboolean (*may_skip) (gpointer self);
  /* Once configured, for a transform. @process then finds the base's neighbours and subframe. */
  GstGpuPace (*get_pace) (gpointer self);
  /* Records the work for @buffer, which sets the time, and appends to @outputs. The first of them
   * goes out as the stream. Without @process, the first input does. */
  GstGpuProcessResult (*process) (gpointer self, const GstSegment *segment, GstBuffer *buffer,
      const GstGpuDataList *inputs, GstGpuDataList *outputs, GError **error);
  /* After @process, adds its own metas to @metadata, which the output gets. */
  gboolean (*describe) (gpointer self, GstBuffer *metadata, GError **error);
} GstGpuProcessor;

struct _GstGpuBase {
  GstElement *element;
  GstPad *srcpad;
  const GstGpuProcessor *processor;
  gpointer self;
  GstGpuStats stats;
  _Atomic guint max_in_flight;
  _Atomic guint64 max_delay;

  /* From READY on. */
  GstGpuDevice *device;
  /* Set for an element that always needs CUDA. Others open it once their caps name it. */
  GstCudaContext *cuda;
  /* Once negotiated; the streaming thread's. */
  GstGpuDownload *download;
  /* Those of the first input; the streaming thread's. */
  GstGpuTags tags;
  /* For a caller of the processor that is no pipeline. A change of the properties that cannot work
   * then leaves its cause for the caller to take, in place of a warning. */
  gboolean keeps_failed_change;
  GError *failed_change;
  /* What each input of @process is of its array. */
  GstGpuPart parts[GST_GPU_MAX_INPUTS];
  /* Whether the base class follows the processor's pace. The rest is the streaming thread's. */
  gboolean keeps_pace;
  GstGpuNeighbours neighbours;
  guint subframe;
  /* The next output follows a dropped buffer; the streaming thread's. */
  gboolean discont;

  /*< private >*/
  GstGpuDeviceFinder *finder;
  GstElementClass *parent_class;
};

GstGpuBase *gst_gpu_base_get (gpointer element);

/* The rest is for the two base classes. */

void gst_gpu_base_setup_class (GstElementClass *klass, const GstGpuProcessor *processor);
/* Takes the pad template's caps from the processor. */
void gst_gpu_base_add_pad (GstElementClass *klass, const gchar *name, GstPadDirection direction,
    GstPadPresence presence, GType pad_type);

/* @parent_class is the one that the base class chains up to. */
void gst_gpu_base_init (
    GstGpuBase *base, GstElement *element, GstPad *srcpad, gpointer parent_class);
void gst_gpu_base_clear (GstGpuBase *base);

/* Posts its failure. */
gboolean gst_gpu_base_start (GstGpuBase *base);
void gst_gpu_base_stop (GstGpuBase *base);
void gst_gpu_base_flush (GstGpuBase *base);
/* Pass every query; TRUE if it has been answered. */
gboolean gst_gpu_base_query (GstGpuBase *base, GstPad *pad, GstQuery *query);
/* Pass each serialised event of the first input. TRUE if it has an orientation tag to rewrite. */
gboolean gst_gpu_base_follow_event (GstGpuBase *base, GstEvent *event);

/* The upload (upload.h) for @caps at the sink pad @pad. @borrowing is what the base class allows.
 */
GstGpuEndpoint *gst_gpu_base_new_upload (
    GstGpuBase *base, GstPad *pad, const GstCaps *caps, GstGpuBorrowing borrowing, GError **error);

/* Configures the processor, and replaces the download, which must have been drained. */
gboolean gst_gpu_base_configure (
    GstGpuBase *base, GstCaps *const *inputs, guint n_inputs, GstCaps *output, GError **error);

/* Once configured. */
GstGpuPace gst_gpu_base_get_pace (const GstGpuBase *base);

/* Runs the processor, and sends its result to the download with the metadata of @buffer, a buffer
 * of @info. With @is_shared, other branches may have the first input's memory too. */
GstGpuProcessResult gst_gpu_base_process (GstGpuBase *base, const GstSegment *segment,
    GstBuffer *buffer, const GstGpuStreamInfo *info, const GstGpuDataList *inputs,
    gboolean is_shared, GError **error);
