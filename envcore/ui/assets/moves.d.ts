// What the checked modules use of moves.js, which is joined ahead of them.

type Place = { episode: string; step: number };

declare function isBehind(data: Place, shown: Place | undefined): boolean;

declare function tellConnection(state: "back" | "lost"): void;

declare function postMove(address: string, move: Place): Promise<Place | null | undefined>;
