// Running sums of an array, in three passes: gather() sums each tile, carry() turns those sums into
// the tiles' starts, and spread() gives each run of four elements the sum before it. The shader
// declares gst_count first, and defines the four functions below. Its tiles are 8192 elements.

uvec2 term(uvec2 bits);
uvec2 sum(uvec2 a, uvec2 b);
// Is given the sum of all terms by one invocation, and returns what comes before the first.
uvec2 take_total(uvec2 total);
// @before is the sum of all before element @index, and @count of the run's elements exist.
void take_run(uint index, Run run, uint count, uvec2 before);

const uint GROUP = 256, RUNS = 8;

layout(local_size_x = GROUP) in;
layout(binding = 2) buffer Tiles {
  uvec2 tiles[];
};

shared uvec2 sums[2][GROUP];

// The sum of @own over the invocations before this one, and over @all.
uvec2 scan_workgroup(uvec2 own, out uvec2 all)
{
  uint lane = gl_LocalInvocationIndex, side = 0;

  barrier();
  sums[0][lane] = own;
  for (uint apart = 1; apart < GROUP; apart *= 2, side ^= 1) {
    barrier();
    if (lane >= apart)
      own = sum(sums[side][lane - apart], own);
    sums[side ^ 1][lane] = own;
  }
  barrier();
  all = sums[side][GROUP - 1];
  return lane > 0 ? sums[side][lane - 1] : ZERO;
}

// Loads run @step of this invocation, and returns the sum of its terms.
uvec2 read_run(uint step, out uint index, out Run run, out uint count)
{
  uint number = (gl_WorkGroupID.x * RUNS + step) * GROUP + gl_LocalInvocationIndex;
  uvec2 total = ZERO;

  index = 4 * number;
  count = number < gst_count / 4 ? 4 : number == gst_count / 4 ? gst_count % 4 : 0;
  run = count == 4 ? load_run(number) : load_part_of_run(index, count);
  [[unroll]] for (int i = 0; i < 4; i++)
    total = i < count ? sum(total, term(element_of(run, i))) : total;
  return total;
}

void gather()
{
  uvec2 own = ZERO, all;
  uint index, count;
  Run run;

  for (uint step = 0; step < RUNS; step++)
    own = sum(own, read_run(step, index, run, count));
  scan_workgroup(own, all);
  if (gl_LocalInvocationIndex == 0)
    tiles[gl_WorkGroupID.x] = all;
}

void carry()
{
  uint share = (tiles.length() + GROUP - 1) / GROUP, first = gl_LocalInvocationIndex * share;
  uint end = min(first + share, tiles.length());
  uvec2 own = ZERO, all;

  for (uint i = first; i < end; i++)
    own = sum(own, tiles[i]);
  own = scan_workgroup(own, all);
  barrier();
  if (gl_LocalInvocationIndex == 0)
    sums[0][0] = take_total(all);
  barrier();
  own = sum(sums[0][0], own);
  for (uint i = first; i < end; i++) {
    uvec2 next = sum(own, tiles[i]);
    tiles[i] = own;
    own = next;
  }
}

void spread()
{
  uvec2 start = tiles[gl_WorkGroupID.x], all;
  uint index, count;
  Run run;

  for (uint step = 0; step < RUNS; step++) {
    uvec2 own = read_run(step, index, run, count);
    take_run(index, run, count, sum(start, scan_workgroup(own, all)));
    start = sum(start, all);
  }
}
