// Ranks instructions so that diverged lanes meet again. The scheduler always runs the lanes at the lowest rank, so
// a join must rank after all that leads to it, and a loop's exits after its whole body, wherever the compiler put
// the blocks. That is a reverse postorder in which each loop's header leads to the loop's exits first.
#include "executor/ptx/parse/body.h"

#include <stdlib.h>

typedef VECTOR(uint32_t) Indices;

// Edges are kept in linked lists, newest first. 0 ends a list.
typedef struct {
  uint32_t node, next;
} Edge;

typedef struct {
  uint32_t successors, predecessors;
  uint32_t cursor;            // the next edge that the search will follow
  uint32_t entered, finished; // when it did, from 1
  uint32_t loop;              // 1 + the header of the loop that was last marked here
} Node;

typedef struct {
  Node *nodes;
  uint32_t count;
  VECTOR(Edge) edges;
  Indices work;
  size_t steps; // edges followed; each loop follows those of the loops within it again
} Graph;

#define FOR_EDGES(edge, graph, list) \
  for (uint32_t edge = (list); edge; edge = (graph)->edges.items[edge].next, (graph)->steps++)

static void link_edge(Graph *graph, uint32_t *list, uint32_t node) {
  PUSH(graph->edges, (Edge){node, *list});
  *list = graph->edges.count - 1;
}

static void add_edge(Graph *graph, uint32_t from, uint32_t to) {
  link_edge(graph, &graph->nodes[from].successors, to);
  link_edge(graph, &graph->nodes[to].predecessors, from);
}

static void search_depth_first(Graph *graph) {
  for (Node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
    node->cursor = node->successors;
    node->entered = node->finished = 0;
  }
  uint32_t entered = 0, finished = 0;
  graph->work.count = 0;
  PUSH(graph->work, 0);
  while (graph->work.count) {
    Node *node = &graph->nodes[graph->work.items[graph->work.count - 1]];
    if (!node->entered) node->entered = ++entered;
    if (node->cursor) {
      Edge edge = graph->edges.items[node->cursor];
      node->cursor = edge.next;
      if (!graph->nodes[edge.node].entered) PUSH(graph->work, edge.node);
    } else {
      node->finished = ++finished;
      graph->work.count--;
    }
  }
}

static bool descends_from(const Node *node, const Node *ancestor) {
  return node->entered >= ancestor->entered && node->finished <= ancestor->finished;
}

// Leaves in `work` the header and its descendants that can get back to it. Returns false if there are none.
static bool mark_loop(Graph *graph, uint32_t header) {
  bool is_loop = false;
  graph->work.count = 0;
  PUSH(graph->work, header);
  graph->nodes[header].loop = header + 1;
  for (size_t i = 0; i < graph->work.count; i++)
    FOR_EDGES(edge, graph, graph->nodes[graph->work.items[i]].predecessors) {
      uint32_t from = graph->edges.items[edge].node;
      if (!descends_from(&graph->nodes[from], &graph->nodes[header])) continue;
      is_loop = true;
      if (graph->nodes[from].loop != header + 1) PUSH(graph->work, from);
      graph->nodes[from].loop = header + 1;
    }
  return is_loop;
}

static void lead_to_exits(Graph *graph, uint32_t header, size_t real_edge_count) {
  for (size_t i = 0; i < graph->work.count; i++) FOR_EDGES(edge, graph, graph->nodes[graph->work.items[i]].successors) {
      uint32_t to = graph->edges.items[edge].node;
      if (edge < real_edge_count && graph->nodes[to].loop != header + 1)
        link_edge(graph, &graph->nodes[header].successors, to);
    }
}

static void link_straight_runs(Instruction *instructions, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const Instruction *next = &instructions[i + 1];
    bool straight = i + 1 < count && !instructions[i].guarded && !next->guarded && !next->target && !next->convergence;
    instructions[i].straight_on_rank = straight ? next->rank : UINT32_MAX;
  }
}

// The scheduler counts iterations at branches to a lower rank. A loop that is entered in its middle may instead fall
// through to its header, and then has a branch that goes back over that place.
static void mark_rotated_loops(Instruction *instructions, const Flow *flows, uint32_t count) {
  const Instruction *last_header = instructions;
  for (uint32_t i = 1; i < count; i++) {
    bool can_fall_here = flows[i - 1].continues && instructions[i - 1].rank < count; // `count` is for dead code
    if (can_fall_here && instructions[i].rank < instructions[i - 1].rank) last_header = &instructions[i];
    for (uint32_t k = 0; flows[i].branch && k < flows[i].branch->count; k++)
      instructions[i].closes_loop |= flows[i].branch->targets[k] < last_header;
  }
}

bool rank_instructions(Instruction *instructions, const Flow *flows, uint32_t count) {
  Graph graph = {.nodes = allocate_zeroed(count, sizeof(Node)), .count = count};
  PUSH(graph.edges, (Edge){0});
  for (uint32_t i = 0; i < count; i++) {
    if (flows[i].continues) add_edge(&graph, i, i + 1);
    for (uint32_t k = 0; flows[i].branch && k < flows[i].branch->count; k++)
      add_edge(&graph, i, flows[i].branch->targets[k] - instructions);
  }
  search_depth_first(&graph);
  size_t real_edge_count = graph.edges.count;
  for (uint32_t i = 0; i < count && graph.steps <= MAX_FLOW_STEPS; i++)
    if (graph.nodes[i].entered && mark_loop(&graph, i)) lead_to_exits(&graph, i, real_edge_count);
  if (graph.edges.count > real_edge_count) search_depth_first(&graph);
  for (uint32_t i = 0; i < count; i++) instructions[i].rank = count - graph.nodes[i].finished;
  mark_rotated_loops(instructions, flows, count);
  link_straight_runs(instructions, count);
  free(graph.nodes);
  free(graph.edges.items);
  free(graph.work.items);
  return graph.steps <= MAX_FLOW_STEPS;
}
