/* Device, pinned and imported memory. */
#include "driver.h"

#include <sys/mman.h>
#include <unistd.h>

#define PITCH_ALIGNMENT 512
#define JUNK 0xa5

struct CUextMemory_st {
  guint8 *mapping;
  MesaHeader header;
  gsize size;
};

typedef struct {
  CUdeviceptr start;
  gsize size;
  CUcontext context;
  /* A reference, if the block is a part of imported memory. */
  CUexternalMemory import;
  /* If the block is a mapping of cuMemCreate() memory. */
  CUmemGenericAllocationHandle handle;
  guint64 id;
} Block;

static GMutex lock;
static GTree *blocks;

static gint
compare_addresses (gconstpointer a, gconstpointer b)
{
  return (a > b) - (a < b);
}

static CUdeviceptr
add_block (void *start, gsize size, CUexternalMemory import)
{
  static _Atomic guint64 last_id;
  const Block block = { (CUdeviceptr) start, size, fake_current_context (), import, 0, ++last_id };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (!blocks)
    blocks = g_tree_new (compare_addresses);
  g_tree_insert (blocks, start, g_memdup2 (&block, sizeof block));
  fake_add ("live-memory", 1);
  return block.start;
}

static Block *
steal_block (void *start)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Block *block = blocks ? g_tree_lookup (blocks, start) : NULL;
  if (block)
    g_tree_remove (blocks, start);
  return block;
}

/* Copies the block that @address is in. */
static gboolean
find_block (CUdeviceptr address, Block *found)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (!blocks)
    return FALSE;
  GTreeNode *next = g_tree_upper_bound (blocks, (void *) address);
  GTreeNode *node = next ? g_tree_node_previous (next) : g_tree_node_last (blocks);
  if (node)
    *found = *(const Block *) g_tree_node_value (node);
  return node && address < found->start + found->size;
}

gboolean
fake_memory_covers (CUdeviceptr start, gsize pitch, gsize width, gsize height)
{
  Block block;
  return width == 0 || height == 0 ||
      (find_block (start, &block) &&
          start + pitch * (height - 1) + width <= block.start + block.size);
}

void
fake_memory_add_mapping (CUdeviceptr start, gsize size, CUmemGenericAllocationHandle handle)
{
  add_block ((void *) start, size, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  ((Block *) g_tree_lookup (blocks, (void *) start))->handle = handle;
}

CUmemGenericAllocationHandle
fake_memory_find_mapping (CUdeviceptr address, gboolean remove)
{
  Block block;
  if (!find_block (address, &block) || !block.handle)
    return 0;
  if (remove) {
    g_free (steal_block ((void *) block.start));
    fake_add ("live-memory", -1);
  }
  return block.handle;
}

CUresult
cuPointerGetAttribute (void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
  Block block;
  const gboolean wants_id = attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID;
  REQUIRE (wants_id || attribute == CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
      CUDA_ERROR_NOT_SUPPORTED, "the test driver knows only a buffer's id and handle types");
  if (!find_block (address, &block))
    return CUDA_ERROR_INVALID_VALUE;
  *(unsigned long long *) value = wants_id ? block.id : fake_memory_get_handle_types (address);
  return CUDA_SUCCESS;
}

CUresult
cuMemGetAddressRange (CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
  ENTER_IN_CONTEXT ();
  Block block;
  if (!find_block (address, &block))
    return CUDA_ERROR_NOT_FOUND;
  *start = block.start;
  *size = block.size;
  return CUDA_SUCCESS;
}

static CUresult
allocate (CUdeviceptr *pointer, gsize size)
{
  void *data;
  if (size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (posix_memalign (&data, PITCH_ALIGNMENT, size) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *pointer = add_block (memset (data, JUNK, size), size, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc (CUdeviceptr *pointer, size_t size)
{
  ENTER_IN_CONTEXT ();
  return allocate (pointer, size);
}

CUresult
cuMemAllocPitch (CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height, unsigned item)
{
  ENTER_IN_CONTEXT ();
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return allocate (pointer, *pitch * height);
}

CUresult
cuMemAllocHost (void **pointer, size_t size)
{
  ENTER_IN_CONTEXT ();
  CUdeviceptr address = 0;
  const CUresult result = allocate (&address, size);
  *pointer = (void *) address;
  return result;
}

CUresult
cuMemHostAlloc (void **pointer, size_t size, unsigned flags)
{
  ENTER ();
  return cuMemAllocHost (pointer, size);
}

static void
unmap_import (gpointer data)
{
  CUexternalMemory import = data;
  munmap (import->mapping, import->header.file_size);
}

/* Like the real driver's, it first waits for the whole context. */
CUresult
cuMemFree (CUdeviceptr pointer)
{
  REQUIRE_CONTEXT ();
  if (!pointer)
    return CUDA_SUCCESS;
  g_autofree Block *block = steal_block ((void *) pointer);
  REQUIRE (block, CUDA_ERROR_INVALID_VALUE, "the pointer is not that of an allocation");
  if (block->context != fake_current_context ())
    fake_misuse (__func__, "the memory is not of the current context");
  fake_streams_finish (fake_current_context ());

  if (block->import)
    g_atomic_rc_box_release_full (block->import, unmap_import);
  else
    free ((void *) pointer);
  fake_add ("live-memory", -1);
  return CUDA_SUCCESS;
}

CUresult
cuMemFreeHost (void *pointer)
{
  return cuMemFree ((CUdeviceptr) pointer);
}

CUresult
cuMemHostRegister (void *pointer, size_t size, unsigned flags)
{
  ENTER_IN_CONTEXT ();
  add_block (pointer, size, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuMemHostUnregister (void *pointer)
{
  REQUIRE_CONTEXT ();
  g_autofree Block *block = steal_block (pointer);
  REQUIRE (block, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered");
  fake_streams_finish (fake_current_context ());
  fake_add ("live-memory", -1);
  return CUDA_SUCCESS;
}

CUresult
cuImportExternalMemory (CUexternalMemory *import, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *desc)
{
  ENTER_IN_CONTEXT ();
  MesaHeader header;
  REQUIRE (desc->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD &&
          pread (desc->handle.fd, &header, sizeof header, 0) == sizeof header,
      CUDA_ERROR_INVALID_VALUE, "the handle is not an opaque fd of lavapipe");
  REQUIRE (desc->size > 0 && header.data_offset + desc->size <= header.file_size,
      CUDA_ERROR_INVALID_VALUE, "the size is not that of the memory");

  static _Atomic guint n_imports;
  const gboolean blind =
      n_imports++ < g_ascii_strtoull (g_getenv ("FAKE_CUDA_BLIND_IMPORTS") ?: "0", NULL, 10);
  guint8 *mapping = mmap (NULL, header.file_size, PROT_READ | PROT_WRITE,
      blind ? MAP_PRIVATE : MAP_SHARED, desc->handle.fd, 0);
  if (mapping == MAP_FAILED)
    return CUDA_ERROR_OUT_OF_MEMORY;
  close (desc->handle.fd);

  *import = g_atomic_rc_box_new (struct CUextMemory_st);
  **import = (struct CUextMemory_st) { mapping, header, desc->size };
  fake_add ("live-imports", 1);
  return CUDA_SUCCESS;
}

CUresult
cuExternalMemoryGetMappedBuffer (
    CUdeviceptr *pointer, CUexternalMemory import, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *desc)
{
  ENTER_IN_CONTEXT ();
  REQUIRE (desc->size > 0 && desc->offset + desc->size <= import->size, CUDA_ERROR_INVALID_VALUE,
      "the range is outside the memory");
  *pointer = add_block (import->mapping + import->header.data_offset + desc->offset, desc->size,
      g_atomic_rc_box_acquire (import));
  return CUDA_SUCCESS;
}

CUresult
cuDestroyExternalMemory (CUexternalMemory import)
{
  REQUIRE_CONTEXT ();
  REQUIRE (import, CUDA_ERROR_INVALID_HANDLE, "the handle is NULL");
  g_atomic_rc_box_release_full (import, unmap_import);
  fake_add ("live-imports", -1);
  return CUDA_SUCCESS;
}
