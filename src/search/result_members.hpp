// How results travel between ranks; see cluster/message.hpp.
#pragma once

#include "shardblast/results.hpp"

namespace shardblast {

void members(Hsp& hsp, auto& visit) {
  visit(hsp.score, hsp.bit_score, hsp.evalue, hsp.query_start, hsp.query_end, hsp.subject_start,
        hsp.subject_end, hsp.query_frame, hsp.subject_frame, hsp.length, hsp.identities, hsp.positives,
        hsp.gaps, hsp.gap_opens, hsp.adjustment, hsp.query_row, hsp.subject_row, hsp.linked);
}

void members(Hit& hit, auto& visit) { visit(hit.ordinal, hit.length, hit.title, hit.hsps); }

void members(FrameMasks& masks, auto& visit) { visit(masks.frame, masks.ranges); }

void members(QueryResult& result, auto& visit) {
  visit(result.ordinal, result.length, result.title, result.hits, result.masks);
}

}  // namespace shardblast
